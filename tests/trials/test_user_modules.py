from fovsim.experiments.trials.dependencies import user_modules


def test_a_package_that_pip_put_on_the_path_is_not_the_users(tmp_path, monkeypatch):
    for name, text in {
        "my_study.py": "import their_library, my_helper",
        "my_helper.py": "",
        "their_library/__init__.py": "",
        "their_library-1.dist-info/RECORD": "their_library/__init__.py,,\n",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    assert list(user_modules(["my_study"])) == ["my_helper", "my_study"]
