"""fovsim search."""

import json
import re
import sys
from contextlib import redirect_stdout, suppress
from itertools import count
from pathlib import Path
from typing import Annotated, Any

import typer

from fovsim.cli import options
from fovsim.cli.start_up import quick_start
from fovsim.inputs.errors import InputError
from fovsim.inputs.outputs import make_folder

REPORT, RESULT = "report.html", "result.json"


def search(
    context: typer.Context,
    scenario: options.Scenario = "exit_signs",
    agent: options.Agent = None,
    seed: options.Seed = 0,
    head: options.Head = None,
    truth: options.Truth = None,
    target: options.Target = None,
    attention: options.Attention = None,
    verifier: options.Verifier = None,
    recognizer: options.Recognizer = None,
    renderer: options.Renderer = "raster",
    profile: options.AgentProfile = None,
    device: options.Device = "cpu",
    out: Annotated[
        Path | None, typer.Option(help="The report's folder.", show_default="a new one in runs/")
    ] = None,
    record: options.Record = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Search one room, print a summary and write a report with pictures."""
    with quick_start():
        from fovsim.cli.progress import progress_bar, search_progress
        from fovsim.envs.recordings import EpisodeFiles, recorded_run
        from fovsim.experiments.agents import (
            check_recognizer,
            default_agent,
            load_agent,
            make_env,
            names_objects,
        )
        from fovsim.experiments.episode import run_episode, settings_in_force
        from fovsim.report.log import EpisodeLog
        from fovsim.report.page import report_page
        from fovsim.sim.scenario.loading import load_scenario

    if out and out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Give --out a folder.")
    if record:
        EpisodeFiles(record, force, head)  # a bad name should fail before the head starts up
    for name in (REPORT, RESULT) if out else ():
        options.claim_output(Path(out or "", name), force)
    choices = {"attention": attention, "verifier": verifier, "renderer": renderer, "device": device}
    title = Path(scenario).stem
    if run := recorded_run(head):
        if not _was_given(context, "scenario"):
            title = re.sub(r"[^\w -]", "_", run.scenario or Path(str(head)).stem)[:60]
        if not _was_given(context, "seed"):
            seed = run.seed or 0
    room = scenario if agent else load_scenario(scenario)
    agent = agent or default_agent(room, recognizer, target, attention, profile, head)
    with redirect_stdout(sys.stderr):  # what a user's own parts print must not mix with the result
        policy = load_agent(agent)
        setup: dict[str, Any] = {"scenario": room, "head": head, "truth": truth, "target": target}
        check_recognizer(policy, agent, recognizer)
        if names_objects(policy):
            choices["recognizer"], setup["progress"] = recognizer, progress_bar
        with make_env(policy, profile=profile, **setup, **choices) as env, search_progress() as progress:
            if record:
                env.record_to(record, overwrite=force)
            journal = EpisodeLog(env.sample_pixels)
            env.listeners += [journal, progress]
            result = {"scenario": title, "agent": agent, "head": head, **run_episode(env, policy, seed)}
            result["settings"] = {**settings_in_force(env), **choices}
            page = report_page(result, journal, env.stage.truth)

    folder = out or _new_folder(f"{title}-{seed}")
    (folder / REPORT).write_text(page, encoding="utf-8")
    (folder / RESULT).write_text(json.dumps(result, indent=1), encoding="utf-8")
    options.show(result, _summary(result, folder / REPORT, record), as_json)


def _was_given(context: typer.Context, parameter: str) -> bool:
    return getattr(context.get_parameter_source(parameter), "name", None) == "COMMANDLINE"


def _new_folder(name: str) -> Path:
    """Making it is the claim, so runs that end together get one each."""
    make_folder(Path("runs"))
    for number in count(1):
        folder = Path("runs", name if number == 1 else f"{name}.{number}")
        with suppress(FileExistsError):
            folder.mkdir()
            break
    return folder


def _summary(result: dict[str, Any], report: Path, record: Path | None) -> str:
    things = "objects" if "answers" in result else "targets"
    if result["targets"] is None:
        outcome = f"Reported {len(result['detections'])} {things}"
    else:
        outcome = f"Found {result['found']} of {result['targets']} {things}"
        outcome += f" with {result['false_positives']} false positives"
    lines = [
        f"{outcome}, in {result['fixations']} fixations and {result['task_seconds']:.1f} s of robot time."
    ]
    for detection in result["detections"]:
        place = "x {:5.2f}  y {:5.2f}  z {:4.2f} m".format(*detection["position"])
        line = f"  {detection['time']:6.1f} s   {place}   score {detection['score']:.2f}"
        lines.append(f"{line}   {detection.get('label', '')}".rstrip())
    if result["targets"] is None:
        lines.append("There is no ground truth, so reports and reward rest on the recogniser alone.")
    if result["truncated"]:
        lines.append("The step budget ran out before the agent stopped.")
    if result.get("cut_short"):
        lines.append("The recording was cut short, so this is the run as far as it goes.")
    if record:
        lines.append(f"Recording: {record}")
    return "\n".join([*lines, f"Report: {report}"])
