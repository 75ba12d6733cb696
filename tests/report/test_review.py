"""The page's figures and clusters under dismissals and filters equal those from Python."""

import json
import random
from dataclasses import replace

import pytest
import quickjs

from demo_texts import generate_filler_text, read_independent_paragraphs, read_source_paragraphs
from naql import Document, Match, Report
from naql.exclusions.rules import REASON_LABELS
from naql.report.page.payload import build_payload
from naql.report.page.shell import MODEL_SCRIPT_NAMES, load_scripts
from naql.results.clusters import find_author_clusters, measure_links
from naql.results.coverage import compute_coverage, count_non_whitespace
from naql.results.model import CHECKED, Boilerplate, Result
from naql.results.shares import compute_excluded_shares
from report_pages import check_texts, get_text_contents


def generate_report(seed):
    """Return a report with random overlapping matches, each with a later document as its source."""
    generator = random.Random(seed)
    texts = {
        f"d{index}": Document(generate_filler_text(index, 400)[:2000], f"d{index}") for index in range(9)
    }
    results = []
    for path, document in texts.items():
        later_paths, matches = [other for other in texts if other > path], []
        for start in sorted(generator.sample(range(100, 1000), generator.randrange(5) if later_paths else 0)):
            end = start + generator.choice([100, 200, 400, 900])
            excluded = generator.choice([None, None, None, None, "quotation", "bibliography"])
            matches.append(
                Match(start, end, start, end, "copied", 1, generator.choice(later_paths), excluded)
            )
        results.append(
            Result(
                path,
                CHECKED,
                language="en",
                coverage=0,
                matches=matches,
                boilerplate=[Boilerplate(0, 100, "template")],
                assessed_characters=count_non_whitespace(document.text[100:]),
            )
        )
    return Report("", results, [], True, texts)


@pytest.mark.parametrize("seed", range(12))
def test_figures_and_clusters_equal_python_after_dismissals(seed):
    report = generate_report(seed)
    review = {"documents": {index: {"dismissedMatches": [seed % 3]} for index in range(9)}}
    context = quickjs.Context()
    context.set("payloadJson", json.dumps(build_payload(report) | {"review": review}))
    script = """
        const report = new Report(JSON.parse(payloadJson));
        JSON.stringify([
          findClusters(report).map((members) => members.map(({ path }) => path)),
          report.results.map((result) => [
            result.coverage, Object.fromEntries(result.computeUncountedShares()),
          ]),
        ]);"""
    clusters, figures = json.loads(context.eval(load_scripts([*MODEL_SCRIPT_NAMES, "clusters"]) + script))
    results = [
        replace(
            result,
            matches=[
                match for index, match in enumerate(result.matches) if match.excluded or index != seed % 3
            ],
        )
        for result in report.documents
    ]
    assert clusters == find_author_clusters(measure_links(results, report.texts), results)
    for result, (coverage, shares) in zip(results, figures, strict=True):
        text = report.texts[result.path].text
        assert coverage == compute_coverage(text, result.matches, result.assessed_characters)
        shares.pop("dismissed", None)
        expected_shares = compute_excluded_shares(text, result)
        assert shares == {REASON_LABELS[reason]: share for reason, share in expected_shares.items()}


def test_overlapping_exclusions_are_shown_once(page, open_report):
    first, second, _ = read_source_paragraphs("en")
    sources = {"book": f"{first}\n\n{second}", "draft": f"{first}\n\n{second}"}
    essay = f"{first}\n\n{read_independent_paragraphs('en')[0]}\n\n“{second}”"
    report = check_texts({"essay": essay}, sources, exclude_sources="draft")
    open_report(report)
    share = compute_excluded_shares(essay, report.documents[0])["quotation"]
    assert get_text_contents(page, ".share") == [f"{share:.0%} not counted: quotation"]


def test_cluster_shows_evidence_until_its_match_is_dismissed(page, open_report, mixed_report):
    open_report(mixed_report)
    page.click(".cluster summary")
    assert page.text_content(".cluster blockquote").startswith(read_source_paragraphs("en")[2][:100])
    page.locator("tbody a", has_text="essay").click()
    page.locator(".source", has_text="classmate").get_by_role("button", name="Dismiss").click()
    page.click("nav a")
    page.wait_for_selector(".overview")
    assert page.locator(".cluster").count() == 0


def test_restoring_source_keeps_dismissed_matches_and_review_round_trips(page, open_report):
    first, second, third = read_source_paragraphs("en")
    essay = "\n\n".join([first, *read_independent_paragraphs("en"), third])
    open_report(check_texts({"essay": essay}, {"book": f"{first}\n\n{second}\n\n{third}"}))
    initial_coverage = page.text_content(".coverage")
    page.evaluate("embeddedViewer.onReviewChange((review) => { window.stored = JSON.stringify(review) })")
    page.keyboard.press("j")
    page.keyboard.press("d")
    reviewed_coverage = page.text_content(".coverage")
    page.get_by_role("button", name="Dismiss source 1").click()
    assert page.text_content(".coverage") == "0%"
    page.get_by_role("button", name="Restore source 1").click()
    assert page.text_content(".coverage") == reviewed_coverage != initial_coverage
    page.get_by_label("Note on this match").fill("jd")
    stored_review = page.evaluate("stored")
    page.reload()
    assert page.text_content(".coverage") == initial_coverage
    page.evaluate("(stored) => embeddedViewer.setReview(JSON.parse(stored))", stored_review)
    page.keyboard.press("j")
    assert page.text_content(".coverage") == reviewed_coverage
    assert page.get_by_label("Note on this match").input_value() == "jd"


def test_filters_by_kind_citation_and_score(page, open_report, mixed_report):
    [result, classmate], text = mixed_report.documents, mixed_report.texts["essay"].text
    first, quotation, last = result.matches
    matches = [replace(first, kind="edited", score=0.6), quotation, replace(last, cited=True)]
    open_report(replace(mixed_report, documents=[replace(result, matches=matches), classmate]), "essay")
    page.click(".filters summary")
    for label, remaining_match in (("edited", last), ("cited but not quoted", first)):
        page.get_by_label(label, exact=True).uncheck()
        assert page.text_content(".coverage") == f"{compute_coverage(text, [remaining_match]):.0%}"
        page.get_by_role("button", name="Show all matches").click()
    page.get_by_label("Minimum score").click(click_count=3)
    page.keyboard.type("0.7")
    page.keyboard.press("Enter")
    assert page.text_content(".filters strong") == " Hidden: score under 0.7"
    assert page.text_content(".coverage") == f"{compute_coverage(text, [last]):.0%}"
    assert page.locator("article mark").count() == 2
