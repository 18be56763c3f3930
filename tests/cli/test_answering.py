"""From the review's page, through a real browser, to a second audit. And votes from files."""

import shutil
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rockelm
from cli.tables import AUDIT, FIT, PREDICT, REGRESSION, amounts, csv, parsed, table

CELL, LABEL = "<img src=x onerror=document.title=1>", '=1+1"</option><b>é,'
WRONG = [4, 11, 23, 40]


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    path = shutil.which("chromium") or pytest.skip("Chromium is not installed")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("LD_PRELOAD", raising=False)  # Chromium hangs under `make sanitize`'s runtime
        with playwright.sync_playwright() as driver:
            yield driver.chromium.launch(executable_path=path)


def opened(browser, **options):
    page = browser.new_context(**options).new_page()
    page.goto(Path("review.html").resolve().as_uri())
    return page


def card(page, row):
    return page.locator("section").filter(has=page.locator(f'[data-row="{row}"]'))


def save(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save the answers").click()
    download.value.save_as("answers.csv")


def listed(run, flags):
    return sorted(parsed(run(f"{AUDIT} {flags}"))["row"])


def test_answers_survive_a_reload_and_a_second_audit_lists_them_no_more(run, browser):
    frame = table([LABEL, "plain"]).assign(id=CELL)
    frame.loc[[9, 21], "kind"] = frame["kind"][[9, 21]].map({LABEL: "plain", "plain": LABEL})
    frame.loc[2, "site"], flags = CELL, "--keep id --encoding cp1252"
    run(f"{AUDIT} {flags} -o review.html", csv(frame).encode("cp1252"))
    assert listed(run, flags) == WRONG

    page = opened(browser)
    card(page, 4).get_by_label("Right as it is").check()
    card(page, 11).locator("[value=suggested]").check()
    card(page, 23).locator("select").select_option(label=LABEL)
    other_tab = page.context.new_page()  # Chromium stores in another process, which may lag behind a reload
    other_tab.goto(page.url)
    other_tab.wait_for_function("() => localStorage.length === 3")
    page.reload()
    assert page.locator("output").inner_text() == "3 of 4 answered."
    assert (page.title(), page.locator("img").count()) == ("Review of the labels in “kind”", 0)
    assert all(
        text in page.inner_text("body") for text in (CELL, LABEL, "data.csv", date.today().isoformat())
    )
    save(page)
    assert '"=' not in Path("answers.csv").read_text("utf-8").replace('""', "")
    assert listed(run, f"{flags} --corrections answers.csv") == [40]
    assert "3 rows were checked" in run.said

    plain = opened(browser, java_script_enabled=False)
    assert plain.locator("h3").count() == 4
    assert not plain.get_by_role("button").is_visible()


@pytest.mark.filterwarnings("ignore:The fit set aside")
def test_a_sheet_of_numbers_from_the_page_is_taken_as_checked(run, browser):
    X = amounts().set_axis([f"case {n}" for n in range(80)])
    y = X.pop("kind")
    model = rockelm.RobustELMRegressor(random_state=0).fit(X, y)
    rockelm.review(model, X).to_html("review.html")
    page = opened(browser)
    card(page, 2).get_by_label("Right as it is").check()
    card(page, 38).locator("[type=text]").fill("51,5")
    assert "like 1234.5" in page.locator("output").inner_text()
    assert page.get_by_role("button").is_disabled()
    card(page, 38).locator("[type=text]").fill("51.524")
    save(page)
    model.fit(X, y, checked=pd.read_csv("answers.csv"))
    assert not {"case 2", "case 38"} & {*model.label_issues().index}
    assert model._audit().given[[2, 38]].tolist() == [y.iloc[2], 51.524]


@pytest.mark.parametrize(
    ("frame", "flags"), [(table(), ""), (amounts(), REGRESSION)], ids=["labels", "values"]
)
def test_several_sheets_add_up_and_one_can_say_that_a_row_is_right(run, frame, flags):
    sheet = parsed(run(f"{AUDIT} {flags}", csv(frame)))
    sheet[:1].assign(corrected="OK").to_csv("first.csv")
    sheet[1:].assign(corrected=sheet["suggested"]).to_csv("second.csv")
    sheet.assign(corrected=sheet["suggested"]).to_csv("other.csv")
    assert listed(run, f"{flags} --corrections first.csv second.csv") == []
    assert "2 rows were checked, and 1 corrected" in run.said
    assert "again" in run(f"{AUDIT} {flags} --corrections first.csv other.csv", status=1)


def test_votes_come_from_columns_or_from_a_file(run):
    frame = table()
    votes = pd.DataFrame({name: frame["kind"].where(np.arange(80) % 3 != k) for k, name in enumerate("abc")})
    votes.loc[0] = "007", "NA", None
    features = frame.drop(columns="kind")
    run("fit data.csv --votes a B c -o m", csv(features.join(votes)))
    assert "least accurate annotators" in run.said
    wide = run(PREDICT)
    assert (parsed(wide)["prediction"] == frame["kind"]).mean() > 0.95

    long = votes.rename_axis(index="Row", columns="annotator").stack().rename("label").reset_index()
    long.assign(Row=long["Row"] + 2).to_csv("votes.csv", index=False)
    run("fit data.csv --votes votes.csv -o m", csv(features))
    assert run(PREDICT) == wide
    long.assign(Row=long["Row"] + 2).to_csv("votes.tsv", sep="\t", index=False)
    run("fit data.csv --sep , --votes votes.tsv -o m")
    assert run(PREDICT) == wide
    features.loc[[0, 12], ["length", "größe"]] = 3
    long[long["Row"] != 12].assign(Row=long["Row"] + 2).to_csv("votes.csv")
    sheet = parsed(run("audit data.csv --votes votes.csv", csv(features)))
    sheet.assign(corrected="ok").to_csv("answers.csv")
    second = parsed(run("audit data.csv --votes votes.csv --corrections answers.csv"))
    assert len(sheet) > 0 == second["row"].isin(sheet["row"]).sum()

    long.to_csv("votes.csv", index=False)
    assert "must run from 2" in run("audit data.csv --votes votes.csv", status=1)
    with pytest.raises(SystemExit):
        run(f"{FIT} --votes votes.csv")


def test_votes_get_the_warnings_of_a_target(run):
    frame = table(["red", "white"])
    frame = frame.drop(columns="kind").assign(a=frame["kind"], b=frame["kind"])
    frame.loc[3, "a"], frame.loc[5, "b"] = "WHITE", "N/A"
    run("fit data.csv --votes a b -o m", csv(frame))
    assert "look alike" in run.said
    assert "'N/A' in row 7 of 'b'" in run.said
