import re
import shlex
import shutil
import subprocess

import pytest

from benchmarks.data import ROOT
from consoles import PASSWORD, Browser
from support import free_port, process


@pytest.mark.slow
@pytest.mark.needs("systemd-analyze")
def test_the_installed_service_serves_its_pages(tmp_path):
    """From a wheel, outside the checkout. It listens on loopback here, and not on every address."""
    root, port = tmp_path / "root", free_port()
    installer = ["sh", ROOT / "device/install.sh", "--console", "--root", root]
    said = subprocess.run(installer, check=True, capture_output=True, text=True).stdout
    unit = root / "etc/systemd/system/facevote-console.service"
    checked = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert (checked.returncode, checked.stderr) == (0, "")
    start = re.search("ExecStart=(.*)", unit.read_text())[1].replace("$OPTIONS", f"--port {port}")
    with process(*shlex.split(start), port=port, cwd=tmp_path):
        browser = Browser(f"http://127.0.0.1:{port}")
        recover = re.search("facevote (recover .*)", said)[1].split()
        link = subprocess.check_output([root / "usr/local/bin/facevote", *recover], text=True)
        page = browser.do(link.strip(), name="Olga", password=PASSWORD)
        assert "Three steps" in page
        for path in set(re.findall(r'"(/static/[^"#]+)', page)):
            browser.page(path)
    shutil.rmtree(root)
