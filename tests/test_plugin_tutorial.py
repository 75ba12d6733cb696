import json
import re
import subprocess

from samples import ROOT, create_virtualenv, read_demo_source, split_paragraphs


def test_tutorial_plugin_reads_subtitles_and_filters_numeric_table(tmp_path):
    tutorial = (ROOT / "docs" / "plugins.md").read_text(encoding="utf-8")
    for name, content in re.findall(r"`(\S+)`:\n\n```\w+\n(.*?)```", tutorial, re.S):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content, encoding="utf-8")
    reused_paragraph, unused_paragraph, _ = split_paragraphs(read_demo_source("en"))
    table = " ".join(str(index * 37) for index in range(1, 30))
    cues = [
        f"{cue_id}\n00:00:0{cue_id},000 --> 00:00:09,000\n{text}\n"
        for cue_id, text in enumerate([reused_paragraph, unused_paragraph, table], 1)
    ]
    (tmp_path / "lecture.srt").write_text("\n".join(cues), encoding="utf-8")
    essay = f"{reused_paragraph}\n\n{read_demo_source('en-honeybees')}\n{table}"
    (tmp_path / "essay.txt").write_text(essay, encoding="utf-8")

    environment = create_virtualenv(tmp_path / "environment")
    for command in re.search(r"```sh\n(.*?)```", tutorial, re.S)[1].splitlines():
        arguments = ["sh", "-c", f"python -m {command}"]
        process = subprocess.run(
            arguments, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8"
        )
        assert process.returncode == 0, process.stderr
    [match] = json.loads(process.stdout)["documents"][0]["matches"]
    assert (essay[match["start"] : match["end"]], match["source_start"]) == (reused_paragraph, 0)
