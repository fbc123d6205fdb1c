"""Uploads, settings, edits and cuts, without a server."""

import threading

import pytest

from mpaa_core.app.workspace import Tab, Upload, Workspace
from mpaa_core.errors import CheckpointError
from mpaa_core.profanity.normalization import find_hits
from mpaa_core.rating.target import check_target
from tests.app.workspace.actions import apply_edit, create_line_edit, open_uploads

SHED = "INT. SHED - DAY\n\nIda waters the tomatoes.\n"


def list_names(tab):
    return [draft.name for draft in tab.workspace.drafts]


def test_sample_is_an_r_rewritten_as_a_pg_13(tab):
    first, second = map(tab.workspace.ratings.get_assessment, tab.workspace.drafts)
    assert tab.draft.script is first.script
    assert (first.rating, first.rules.f_described) == ("R", 1)
    assert (second.rating, second.rules.f_spoken) == ("PG-13", 1)
    assert check_target(second, "PG-13").status == "met"


def test_target_scene_and_name_do_not_invalidate_the_assessment(tab):
    before = tab.workspace.ratings.get_assessment(tab.draft)
    tab.workspace.settings.target = "PG"
    tab.select_scene(tab.draft, 3)
    tab.workspace.rename_draft(tab.draft.id, "Shooting script")
    assert tab.workspace.ratings.get_assessment(tab.draft) is before


def test_rejected_upload_does_not_block_the_rest_of_the_queue(tab):
    assert not open_uploads(tab, Upload("blank.txt", b""), Upload("shed.txt", SHED.encode()))
    assert [rejection.upload.name for rejection in tab.uploads.rejected] == ["blank.txt"]
    assert list(tab.uploads.confirmations) == ["shed.txt"]
    assert (len(tab.workspace.drafts), tab.draft.name) == (3, "shed.txt")


def test_names_stay_unique_and_a_repeated_upload_is_not_added():
    tab = Tab(Workspace())
    open_uploads(tab, Upload("shed", SHED), Upload("shed", SHED + "\nShe hums."), Upload("shed", SHED))
    assert list_names(tab) == ["shed", "shed (2)"]
    for name in ("  ", "shed (2)"):
        tab.workspace.rename_draft(tab.draft.id, name)
    assert list_names(tab) == ["shed (2) (2)", "shed (2)"]


def test_interrupted_upload_stays_queued_until_it_is_cancelled():
    def raise_interrupt(status, fraction):
        raise KeyboardInterrupt

    tab = Tab(Workspace())
    for name in ("cancelled", "shed"):
        tab.uploads.cancel_queue()
        tab.uploads.enqueue_file(Upload(name, SHED))
        with pytest.raises(KeyboardInterrupt):
            tab.uploads.process_queue(raise_interrupt)
    assert open_uploads(tab)
    assert list_names(tab) == ["shed"]


def test_hint_shifts_the_rating_as_previewed_until_it_is_disabled(tab):
    ratings, settings = tab.workspace.ratings, tab.workspace.settings
    _, draft = tab.workspace.drafts
    baseline = ratings.get_assessment(draft).probabilities
    settings.set_hints("visuals", ("gore", "nudity"))
    excluded, included = ratings.compare_hint(draft, "visuals")
    assert excluded.probabilities == pytest.approx(baseline, abs=1e-5)
    assert ratings.get_assessment(draft).probabilities == pytest.approx(included.probabilities, abs=1e-5)
    assert ratings.get_assessment(draft).probabilities != baseline

    settings.set_hints_enabled("visuals", False)
    assert ratings.compare_hint(draft, "visuals") == (excluded, included)
    settings.set_hints("visuals", ("gore",))
    assert ratings.get_assessment(draft).probabilities == baseline


def test_removing_the_last_draft_clears_hints_and_caches(tab):
    ratings = tab.workspace.ratings
    rater = ratings.rater
    tab.workspace.settings.set_hints("genres", ("Horror",))
    for draft in tab.workspace.drafts:
        tab.remove_draft(draft.id)
    assert (tab.draft, ratings.hints.genres) == (None, ())
    assert ratings.rater is not rater
    assert find_hits.cache_info().currsize == 0


def test_uploads_stay_queued_while_the_checkpoint_is_missing(monkeypatch, tmp_path):
    monkeypatch.setenv("MPAA_CHECKPOINTS", str(tmp_path))
    tab = Tab(Workspace())
    with pytest.raises(CheckpointError):
        open_uploads(tab, Upload("shed", SHED))
    tab.workspace.ratings.select_checkpoint("default")
    assert open_uploads(tab)
    assert list_names(tab) == ["shed"]


def test_edits_go_into_one_new_draft_and_undoing_all_removes_it(tab):
    upload, second = tab.workspace.drafts
    apply_edit(tab, "I'll moo", "reword", "I'll bleat.")
    edited = apply_edit(tab, "MUDROOM", "strike")
    assert list(tab.workspace.drafts) == [upload, second, edited]
    assert edited.name == f"{upload.name} (edited)"
    assert tab.get_compared_drafts() == [upload, edited]
    assert [change.pairing.status for change in tab.get_comparison().changes].count("removed") == 1
    for _ in range(3):  # the third has nothing to undo
        tab.workspace.edits.apply_edit(edited.id, lambda revision: revision.undo_step())
    assert (list(tab.workspace.drafts), tab.draft) == ([upload, second], upload)


def test_prefetched_plan_is_reused(tab, monkeypatch):
    cuts, running_threads = tab.workspace.cuts, set(threading.enumerate())
    cuts.prefetch_plan(tab.draft)
    for thread in set(threading.enumerate()) - running_threads:
        thread.join()
    monkeypatch.setattr(tab.workspace.ratings.rater, "rate", pytest.fail)
    assert cuts.get_plan(tab.draft).cuts


def test_selected_scene_is_unchanged_when_an_earlier_one_is_struck(tab):
    tab.select_scene(tab.draft, 10)
    edited = apply_edit(tab, "MUDROOM", "strike")
    assert edited.script.scenes[tab.get_scene_index(edited)].heading == "INT. BOAT SHED - DAY"


def test_default_comparison_skips_an_unrelated_script_and_sides_can_swap(tab):
    first, second = tab.workspace.drafts
    open_uploads(tab, Upload("shed", SHED))
    tab.select_draft(second.id)
    assert tab.get_compared_drafts() == tab.list_related_drafts(second) == [first, second]
    tab.select_compared_draft(0, second.id)
    assert tab.get_compared_drafts() == [second, first]


def test_line_edits_against_one_version_are_applied_once_each_to_one_draft(tab):
    other_tab, edits = Tab(tab.workspace, "other"), tab.workspace.edits
    assert other_tab.draft is tab.draft
    added = create_line_edit(tab, "I need a doctor", "add speech", "Please don't.")
    reworded = create_line_edit(other_tab, "I'll moo", "reword", "I'll bleat.")
    conflicting = create_line_edit(tab, "I'll moo", "reword", "I'll quack.")
    for edit in (added, added, reworded, conflicting):
        edits.apply_line_edit(edit)
    assert (len(tab.workspace.drafts), other_tab.draft) == (3, tab.draft)
    texts = [element.text for scene in tab.draft.script.scenes for element in scene.elements]
    assert [texts.count(edit.text) for edit in (added, reworded, conflicting)] == [1, 1, 0]
    assert [edit.text for edit in edits.log.rejected] == ["I'll quack."]
