import json
import subprocess
import sys

from file_builders import PDF_PAGE_IMAGE, build_pdf, build_zip, draw_pdf_lines


def run_text_command(*arguments):
    command = [sys.executable, "-c", "from naql.cli import main; main()", "text", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, check=False)


def test_text_is_printed_with_original_line_endings(tmp_path):
    (tmp_path / "a.txt").write_text("قنات\r\nآب\r\n", "utf-16", newline="")
    assert run_text_command(tmp_path / "a.txt").stdout == "قنات\r\nآب\r\n".encode()


def test_json_has_analysis_and_notes(tmp_path):
    (tmp_path / "a.pdf").write_bytes(build_pdf(draw_pdf_lines("The lamp turned. It shone."), PDF_PAGE_IMAGE))
    output = json.loads(run_text_command(tmp_path / "a.pdf", "--json").stdout)
    assert (output["language"], output["sentences"], output["words"][1]) == (
        "en",
        [[0, 16], [17, 26]],
        [4, 8],
    )
    assert output["notes"][0].startswith("page 2 of 2 not read")
    assert b"a.pdf: page 2 of 2 not read" in run_text_command(tmp_path / "a.pdf").stderr


def test_multiple_or_empty_files_are_rejected(tmp_path):
    (tmp_path / "a.zip").write_bytes(build_zip({"one.txt": "words", "two.txt": ""}))
    multiple_files, empty_file = (
        run_text_command(tmp_path / "a.zip"),
        run_text_command(tmp_path / "a.zip/two.txt"),
    )
    assert (multiple_files.returncode, empty_file.returncode) == (2, 1)
    assert b"contains 2 files" in multiple_files.stderr
    assert (
        empty_file.stderr.decode() == f"naql: {tmp_path}/a.zip/two.txt: the file is empty; ask for it again\n"
    )
