import csv
import io
import resource
import signal
import subprocess
import sys
from contextlib import ExitStack

import cv2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facevote import FacevoteError, identify_all, read_claims, verify_all
from facevote.batch.spreadsheet import write_csv
from support import (
    FACEVOTE,
    free_port,
    is_private,
    lines,
    portrait,
    process,
    refusal,
    run,
    wait_until,
)

CLEAN = "image,person\npics/é.png,s12\npics/é.png,s05\npics/stranger.png,s12\n"
ANSWERS = [("accept", "match"), ("reject", "matches another person"), ("reject", "below threshold")]


@pytest.fixture
def claims(tmp_path):
    (tmp_path / "pics").mkdir()
    for name, pixels in {
        "é": portrait(12),
        "stranger": portrait(27),
        "blank": portrait(12) * 0,
    }.items():
        cv2.imwrite(str(tmp_path / f"pics/{name}.png"), pixels)
    (path := tmp_path / "claims.csv").write_text(CLEAN)
    return path


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.upper(),
        f"```csv\n{CLEAN}\n```",
        CLEAN.replace("é", "e\u0301"),
        CLEAN.replace("/", "\\"),
        CLEAN.replace("\n", "\n\n,\n"),
        CLEAN.replace("\n", ",,\n"),
        "sep=;\nClaims, March\n\n" + CLEAN.replace(",", ";"),
        'Note,"Person","Image"\n"two\nlines",s12,pics/é.png\n,s05,pics/é.png\n,s12,pics/stranger.png',
    ],
)
def test_a_csv_as_spreadsheets_save_it(model, claims, text):
    claims.write_bytes(text.encode())
    assert [(row["decision"], row["reason"]) for row in lines("verify", model, claims)] == ANSWERS


def test_each_bad_row_has_its_own_error_and_the_output_is_safe(model, claims, tmp_path):
    claims.write_text(
        "image,person\ngone.png,s12\npics/é.png,=1+1\npics/blank.png,s12\n,s12\na,b,c\npics/é.png,s12\n"
    )
    run("verify", model, claims, "-o", output := tmp_path / "out.csv", status=1)
    rows = list(csv.DictReader(output.read_text("utf-8-sig").splitlines()))
    assert [row["decision"] for row in rows] == ["reject"] * 5 + ["accept"]
    assert [row["error"][:9] for row in rows] == [
        "No such f",
        "unknown p",
        "",
        "the image",
        "more cell",
        "",
    ]
    assert rows[1]["person"] == "'=1+1" and float(rows[5]["score"]) > 0.7 and is_private(output)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "no header row"),
        (b"file,name\na,b\n", "no header row"),
        (b"image,person,person\n", "two"),
        (CLEAN.encode("utf-16"), "CSV UTF-8"),
        (CLEAN.encode("cp1252"), "CSV UTF-8"),
        (b'image,person\n"a.png,s12\nb.png,s12\n', "line 2 opens a quote"),
        (b"image,person\n" + b"a" * 100_000, "line 2 is longer"),
        (b"image,person\n" + b"\n" * 10_000_100, "limit of 10,000,000 rows"),
    ],
    ids=range(8),
)
def test_an_unreadable_csv_is_refused_before_any_output(model, claims, data, words):
    claims.write_bytes(data)
    assert words in refusal("verify", model, claims, "-o", claims.with_name("out.csv"))
    assert not claims.with_name("out.csv").exists()


def test_a_verdict_is_true_only_if_accepted(recognizer):
    assert recognizer.verify(portrait(12), "s12") and not recognizer.verify(portrait(27), "s12")


def test_the_output_may_not_replace_an_input(model, claims):
    assert "is a picture" in refusal("verify", model, claims, "-o", claims.parent / "pics/é.png")
    assert "also needs" in refusal("verify", model, claims, "-o", claims)


@given(st.binary() | st.text(',;"\n\r\0ab /').map(lambda text: f"image,person\n{text}".encode()))
def test_any_bytes_give_verdicts_or_a_clear_error(recognizer, tmp_path_factory, data):
    (path := tmp_path_factory.getbasetemp() / "fuzz.csv").write_bytes(data)
    try:
        verdicts = list(verify_all(recognizer, read_claims(path)))
    except FacevoteError:
        return
    assert all(verdict.is_error and not verdict.accepted for _, verdict in verdicts)


@given(st.text())
def test_no_text_becomes_a_formula_or_another_cell(text):
    write_csv(buffer := io.BytesIO(), [[text, -0.5]])
    ((cell, number),) = csv.reader(io.StringIO(buffer.getvalue().decode("utf-8-sig"), newline=""))
    assert not cell.lstrip().startswith(("=", "+", "-", "@")) and number == "-0.5"


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_run_keeps_the_earlier_output(model, claims, tmp_path, how):
    claims.write_text(CLEAN + "pics/é.png,s12\n" * 100_000)
    (output := tmp_path / "out.csv").write_text("earlier")
    command = [*FACEVOTE, "verify", model, claims, "-o", output, "--json"]
    with process(*command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        assert child.stdout.readline()
        child.send_signal(how)
        assert b"Traceback" not in child.communicate(timeout=20)[1] and child.returncode != 0
    assert output.read_text() == "earlier"
    assert not list(tmp_path.glob(".*")) or (how == signal.SIGKILL and sys.platform != "linux")


def test_a_full_disk_keeps_the_earlier_output(model, claims, tmp_path):
    claims.write_text(CLEAN + "gone.png,s12\n" * 1000)
    (output := tmp_path / "out.csv").write_text("earlier")
    done = subprocess.run(
        [*FACEVOTE, "verify", model, claims, "-o", output],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (2, f"Error: {output}: File too large\n")
    assert output.read_text() == "earlier" and not list(tmp_path.glob(".*"))


@pytest.mark.slow
def test_a_dask_cluster_gives_the_same_output_even_when_a_worker_is_killed(
    recognizer, model, claims
):
    from distributed import Client

    claims.write_text(CLEAN + CLEAN.partition("\n")[2] * 150 + "gone.png,s05\n")
    port, dask = free_port(), [sys.executable, "-m", "dask"]
    address, local = (
        f"tcp://127.0.0.1:{port}",
        ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"],
    )
    with ExitStack() as stack:
        stack.enter_context(process(*dask, "scheduler", "--port", port, *local, port=port))
        worker = [*dask, "worker", address, "--nthreads", "1", "--no-nanny", *local]
        workers = [stack.enter_context(process(*worker)) for _ in range(2)]
        with Client(address) as client:
            wait_until(lambda: len(client.nthreads()) == 2)
        pictures = claims.with_name("pics")
        assert lines("identify", model, pictures, "--scheduler", address) == lines(
            "identify", model, pictures
        )
        results = []
        for result in verify_all(recognizer, read_claims(claims), scheduler=address):
            results.append(result)
            if len(results) == 40:
                workers[0].kill()
        assert results == list(verify_all(recognizer, read_claims(claims)))
        assert list(identify_all(recognizer, pictures, scheduler=address)) == list(
            identify_all(recognizer, pictures)
        )
