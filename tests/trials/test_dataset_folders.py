from joblib.externals.loky import get_reusable_executor

from fovsim.experiments.dataset import folder_names, write_dataset
from fovsim.sim.scenario.loading import load_scenario


def test_each_label_of_a_dataset_gets_a_folder_of_its_own():
    labels = ["a/b", "a.b", "Mug", "mug", "Background", "..", "é" * 300]
    names = folder_names(labels)
    assert [names[label] for label in labels] == [
        "a_b",
        "a_b_2",
        "Mug",
        "mug_2",
        "Background_2",
        "__",
        "é" * 60,
    ]


def test_two_jobs_write_the_files_that_one_does(project):
    scenario, written = load_scenario("room.yaml"), []
    for jobs in (1, 2):
        out = project / f"data{jobs}"
        write_dataset(scenario, out, 3, 0, "paper", "raster", lambda steps, stage: steps, jobs)
        written.append({file.relative_to(out): file.read_bytes() for file in out.rglob("*.*")})
    get_reusable_executor().shutdown()
    assert written[0] == written[1] and len(written[0]) > 10
