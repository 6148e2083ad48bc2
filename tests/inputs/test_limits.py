"""Small files that stand for huge ones are refused by a process with little memory and time to spare."""

import json
import os
import struct
import subprocess
import sys
import zlib

import pytest

CAPPED = """
import json, pathlib, resource, sys, time
import psutil
import fovsim.sim.models.collada
from fovsim.inputs.errors import InputError
from fovsim.inputs.images import read_image
from fovsim.sim.scenario.loading import load_scenario
from fovsim.sim.models.urdf import load_model

resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 400 * 10**6,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (int(time.process_time()) + 15,) * 2)
messages = {}
for path in pathlib.Path(sys.argv[1]).iterdir():
    try:
        {".yaml": load_scenario, ".png": read_image, ".gif": read_image}.get(path.suffix, load_model)(path)
    except InputError as error:
        messages[path.name] = str(error)
print(json.dumps(messages))
"""


def png(side):
    def chunk(name, data):
        return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(10**6))) + chunk(b"IEND", b"")


LAUGHS = '<!DOCTYPE r [<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 9}">' for n in range(9))
NODES = "".join(f'<node id="n{n + 1}">' + f'<instance_node url="#n{n}"/>' * 9 + "</node>" for n in range(12))
COLLADA = f"""<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema">
<library_nodes><node id="n0"/>{NODES}
</library_nodes><library_visual_scenes><visual_scene id="w"><node><instance_node url="#n12"/></node>
</visual_scene></library_visual_scenes><scene><instance_visual_scene url="#w"/></scene></COLLADA>"""
# A number is the size of a file that holds nothing.
BOMBS = {
    "just_over.png": (png(11_000), "120 megapixels"),
    "far_over.png": (png(2_000_000), "120 megapixels"),
    "screen.gif": (b"GIF89a\xff\xff\xff\xff\0\0\0,\0\0\0\0\xff\xff\xff\xff\0\2\0;", "120 megapixels"),
    "long.png": (2 * 10**9, "over 1 GB"),
    "long.yaml": (10**9, "over 1 MB"),
    "aliases.yaml": (
        "- &a0 1\n" + "".join(f"- &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12)),
        "200000 values",
    ),
    "text.yaml": (f"a: &a {'x' * 400_000}\nb: [{'*a, ' * 100_000}]", "10 MB"),
    "wide.yaml": (f"a: [{'1,' * 400_000}]", "200000 values"),
    "deep.yaml": ("- " * 400_000, "nested"),
    "chain.yaml": ("- &a0 1\n" + "".join(f"- &a{n + 1} [*a{n}]\n" for n in range(9000)), "nested"),
    "laughs.urdf": (LAUGHS + ']><robot name="&e9;"/>', "DOCTYPE"),
    "laughs.dae": (LAUGHS + "]><COLLADA>&e9;</COLLADA>", "DOCTYPE"),
    "deep.urdf": ("<robot>" * 500_000, "100 levels"),
    "links.urdf": ("<robot>" + '<link name="a"/>' * 1000 + "</robot>", "127 links"),
    "long.urdf": (10**9, "over 5 MB"),
    "nodes.dae": (COLLADA, "50000 nodes"),
    "faces.obj": (lambda: b"f 1 2 3\n" * 10_000_002, "10 million triangles"),
    "long.stl": (10**9, "over 500 MB"),
}


@pytest.fixture(scope="module")
def messages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bombs")
    for name, (content, _) in BOMBS.items():
        if isinstance(content, int):
            (folder / name).touch()
            os.truncate(folder / name, content)
        else:
            content = content() if callable(content) else content
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    output = subprocess.check_output([sys.executable, "-c", CAPPED, folder])
    for name in BOMBS:
        (folder / name).unlink()
    return json.loads(output)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap on memory")
@pytest.mark.parametrize("name", BOMBS)
def test_it_is_refused_with_its_limit(messages, name):
    assert name in messages[name] and BOMBS[name][1] in messages[name]
