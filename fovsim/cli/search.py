"""fovsim search."""

import re
import sys
from collections.abc import Mapping, Sized
from contextlib import redirect_stdout, suppress
from itertools import count
from pathlib import Path
from typing import Annotated, Any

import typer

from fovsim.cli import options
from fovsim.cli.start_up import quick_start
from fovsim.inputs.outputs import make_folder
from fovsim.inputs.writing import writing

_MOST_REMARKS = 12


def search(
    context: typer.Context,
    scenario: options.Scenario = "exit_signs",
    agent: options.Agent = None,
    seed: options.RunSeed = None,
    task: options.Task = None,
    head: options.Head = None,
    truth: options.Truth = None,
    target: options.Target = None,
    attention: options.Attention = None,
    verifier: options.Verifier = None,
    recognizer: options.Recognizer = None,
    renderer: options.AgentRenderer = None,
    profile: options.AgentProfile = None,
    device: options.AgentDevice = None,
    out: Annotated[
        Path | None, typer.Option(help="The report's folder.", show_default="a new one in runs/")
    ] = None,
    record: options.Record = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Search one room or picture, print a summary and write a report with pictures."""
    with quick_start():
        from fovsim.cli.progress import progress_bar, search_progress
        from fovsim.compiling_ahead import compiling_ahead
        from fovsim.envs.recordings import EpisodeFiles, first_seed, recorded_run
        from fovsim.experiments.agents import default_agent, load_agent, make_env
        from fovsim.experiments.episode import parts_in_force, run_episode, settings_in_force
        from fovsim.experiments.paths import shown_path
        from fovsim.experiments.result_files import REPORT, claim_result, write_result
        from fovsim.report.log import EpisodeLog
        from fovsim.report.page import report_page
        from fovsim.sim.scenario.loading import load_scenario
        from fovsim.sim.scenario.object_targets import gather_objects

    if record:
        EpisodeFiles(record, force, head)  # a bad name should fail before the head starts up
    if out:
        claim_result(out, force)
    given: dict[str, Any] = {"task": task, "head": head, "truth": truth, "target": target, "profile": profile}
    given |= {"attention": attention, "verifier": verifier, "recognizer": recognizer}
    given |= {"renderer": renderer, "device": device, "progress": progress_bar}
    title, seed = Path(scenario).stem, first_seed(seed, head)
    if (run := recorded_run(head)) and not _was_given(context, "scenario"):
        title = re.sub(r"[^\w -]", "_", run.scenario or Path(str(head)).stem)[:60]
    # What a user's own parts print must not mix with the result.
    with redirect_stdout(sys.stderr), compiling_ahead():
        room = scenario if agent else load_scenario(scenario)  # so that it is read once
        agent = agent or default_agent(room, **given)
        policy = load_agent(agent)
        if target and policy.env_id == "fovsim/Recognize-v0":
            print(f"Searching for objects: {', '.join(gather_objects(target))}")
            if not (run or _was_given(context, "scenario")):
                room = title = "objects"
        with make_env(policy, scenario=room, **given) as env, search_progress() as progress:
            if record:
                env.record_to(record, overwrite=force)
            log = EpisodeLog(env.task.samples)
            _announce(env.task.samples)
            env.listeners.extend([log, progress])
            result = {"scenario": title, "agent": shown_path(agent), "head": shown_path(head)}
            result |= run_episode(env, policy, seed)
            result["settings"] = {**settings_in_force(env), **parts_in_force(env)}
            page = report_page(result, log, env.truth)

    folder = out or _new_folder(f"{title}-{seed}")
    write_result(folder, result, page, force)
    options.show(result, _summary(result, env.task.noun, folder / REPORT, record), as_json)


def _was_given(context: typer.Context, parameter: str) -> bool:
    return getattr(context.get_parameter_source(parameter), "name", None) == "COMMANDLINE"


def _new_folder(name: str) -> Path:
    """Making it is the claim, so runs that end together get one each."""
    make_folder(Path("runs"))
    for number in count(1):
        folder = Path("runs", name if number == 1 else f"{name}.{number}")
        with writing(folder), suppress(FileExistsError):
            folder.mkdir()
            break
    return folder


def _announce(samples: Mapping[str, Sized]) -> None:
    """So that a folder or a pattern is seen to be taken as it was meant."""
    if sum(map(len, samples.values())) > 1:
        signs = (label + f" ({len(each)} samples)" * (len(each) > 1) for label, each in samples.items())
        print(f"Searching for {', '.join(signs)}")


def _counted(number: int, things: str) -> str:
    return f"{number} {things.removesuffix('s') if number == 1 else things}"


def _summary(result: dict[str, Any], things: str, report: Path, record: Path | None) -> str:
    from fovsim.report.wording import remarks, where

    if result["targets"] is None:
        outcome = f"Reported {_counted(len(result['detections']), things)}"
    else:
        outcome = f"Found {result['found']} of {result['targets']} {things}"
        outcome += f" with {_counted(result['false_positives'], 'false positives')}"
    fixations = _counted(result["fixations"], "fixations")
    lines = [f"{outcome}, in {fixations} and {result['task_seconds']:.1f} s of robot time."]
    for detection in result["detections"]:
        line = f"  {detection['time']:6.1f} s   {where(detection)}   score {detection['score']:.2f}"
        if "visible" in detection:
            line += f"   {detection['visible']:4.0%} seen"
        lines.append(f"{line}   {detection.get('label') or ''}".rstrip())
    said = list(remarks(result))
    lines += said[:_MOST_REMARKS]
    if len(said) > _MOST_REMARKS:
        lines.append(f"The report lists {len(said) - _MOST_REMARKS} more.")
    if result["targets"] is None:
        lines.append("There is no ground truth, so these reports were not checked.")
    if record:
        lines.append(f"Recording: {record}")
    return "\n".join([*lines, f"Report: {report}"])
