"""The emulator offers no name or keyword that real CuPy lacks. Importing CuPy needs no GPU."""

import inspect
import re

import pytest

real = pytest.importorskip("cupy", reason="needs the extra 'gpu'")
NO_PART_OF_CUPY = {"allocate", "apply", "enqueue", "outside_capture"}


def keywords(function):
    """Cython puts a signature on the docstring's first line."""
    try:
        return set(inspect.signature(function).parameters)
    except ValueError:
        return set(re.findall(r"(\w+)\s*[=,:)]", function.__doc__.splitlines()[0]))


def compare(ours, theirs):
    """Every public function, class and method that the emulator defines."""
    for name, member in vars(ours).items():
        is_ours = getattr(member, "__module__", "").startswith("cupy") or isinstance(member, property)
        if name.startswith("_") or name in NO_PART_OF_CUPY or not is_ours:
            continue
        counterpart = getattr(theirs, name)
        if inspect.isclass(member):
            compare(member, counterpart)
        if inspect.isfunction(member := member.__init__ if inspect.isclass(member) else member):
            parameters = inspect.signature(member).parameters.values()
            optional = {each.name for each in parameters if each.default is not each.empty}
            assert not optional or optional <= keywords(counterpart), name


def test_what_the_emulator_defines(emulator):
    compare(emulator, real)
    compare(emulator.cuda, real.cuda)
    assert set(vars(emulator.cuda.runtime)) <= set(dir(real.cuda.runtime))


def test_what_the_emulator_borrows_from_numpy(emulator):
    names = emulator.names
    assert all(getattr(real, name) is getattr(emulator, name) for name in names.TYPES)
    assert all(isinstance(getattr(real, name), real.ufunc) for name in names.UFUNCS)
    for table, owner in ((names.FUNCTIONS, real), (names.METHODS, real.ndarray)):
        for name, allowed in table.items():
            assert set(allowed) <= keywords(getattr(owner, name)), name


def test_the_rest_of_numpy_is_refused(emulator):
    with pytest.raises(TypeError, match="initial"):
        emulator.ones(3).max(initial=0)
    with pytest.raises(AttributeError, match="lacks"):
        emulator.vecdot  # noqa: B018
