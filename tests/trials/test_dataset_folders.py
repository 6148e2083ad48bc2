from fovsim.experiments.dataset import folder_names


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
