"""`ascendlab run`, as a shell sees it."""

import json
import os
import signal
import subprocess

import pytest

from tests.commands import ASCENDLAB

RUN = [*ASCENDLAB, "run"]
MAIN = """\
#include <cstdio>
#include <cstdlib>
#include <unistd.h>
#include "acl/acl.h"
#include "greeting.h"
int main(int count, char** words) {
    printf("%s %d %s %s\\n", Greeting(), NUMBER, aclrtGetSocName(), words[count - 1]);
    fflush(stdout);
    aclrtSetDevice(atoi(words[1]));
    while (count > 4) pause();
    return atoi(words[2]);
}
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("我的 program")
    (folder / "inc").mkdir()
    (folder / "inc/greeting.h").write_text("const char* Greeting();\n")
    (folder / "greeting.cpp").write_text('const char* Greeting() { return "hello"; }\n')
    (folder / "main.cpp").write_bytes(("// 主程序\n" + MAIN).replace("\n", "\r\n").encode("utf-8-sig"))
    return folder


def command(*arguments):
    options = ["-I", "inc", "-DNUMBER=7", "--soc", "ascend910b3", "--report", "out/report.json"]
    return [*RUN, "main.cpp", "greeting.cpp", *options, "--", *arguments]


def report_in(folder):
    return json.loads((folder / "out/report.json").read_text())


@pytest.mark.parametrize(("device", "returns", "status"), [("0", "0", 0), ("3", "0", 1), ("3", "5", 5)])
def test_options_output_status_and_report(project, device, returns, status):
    result = subprocess.run(command(device, returns, "--soc"), cwd=project, capture_output=True, text=True)
    assert (result.stdout, result.returncode) == ("hello 7 Ascend910B3 --soc\n", status)
    report = report_in(project)
    assert (report["version"], report["launches"]) == (1, [])
    found = [(f["kind"], f["severity"], os.path.basename(f["file"]), f["line"]) for f in report["findings"]]
    assert found == [("invalid-argument", "error", "main.cpp", 10)] * (device != "0")
    assert ("no device 3" in result.stderr) == (device != "0")


def test_a_terminated_run_keeps_its_report_and_leaves_nothing_running(project):
    with subprocess.Popen(command("0", "0", "and", "wait"), cwd=project, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGTERM)
        assert process.communicate(timeout=20)[0] == b""  # The pipe closes only when the program is gone too.
    assert process.returncode == report_in(project)["program_status"] == 130


def test_an_operator_that_we_lack_is_named_in_the_report(tmp_path):
    (tmp_path / "a.cpp").write_text(
        '#include "aclnnop/aclnn_sinh.h"\nint main() { return aclnnSinh(0, 0, 0, 0); }\n'
    )
    result = subprocess.run([*RUN, "a.cpp", "--report", "out/report.json"], cwd=tmp_path, capture_output=True)
    [finding] = report_in(tmp_path)["findings"]
    assert (result.returncode, finding["kind"]) == (1, "not-emulated") and "aclnnSinh" in finding["message"]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--report", "./main.cpp"], "left alone"),
        (["--timeout", "nan"], "positive"),
        (["--soc", "x"], "not a chip"),
    ],
)
def test_bad_options(project, arguments, complaint):
    result = subprocess.run([*RUN, "main.cpp", *arguments], cwd=project, capture_output=True, text=True)
    assert result.returncode == 1 and complaint in result.stderr and "Traceback" not in result.stderr
