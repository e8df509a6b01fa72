import itertools
import random

import pytest

import neat_k2
from neat_k2.draw.heredity import lineage_plan
from neat_k2.draw.heredity.family import VIEWS, Family, find_family
from neat_k2.draw.heredity.lineage_labels import FitnessScale
from neat_k2.draw.heredity.lineage_layout import BOX_WIDTH, place_boxes
from neat_k2.draw.heredity.lineage_plan import GroupBox, plan_summary, plan_whole
from neat_k2.errors import DrawError, LimitError
from neat_k2.history.facts import GenomeInfo
from tests.draw.recorded_runs import KINDS, run_file


@pytest.fixture(params=KINDS)
def run(request):
    with neat_k2.open_run(run_file(request.param)) as opened:
        yield opened


def chain(fitnesses, minimises=False):
    """A family in which genome n is the only child of genome n - 1."""
    infos = {}
    for key, fitness in enumerate(fitnesses):
        shares = {key - 1: 1.0} if key else {}
        infos[key] = GenomeInfo(key, key, key, 1, fitness, tuple(shares), shares, 1, 1, None)
    return Family(len(infos) - 1, "ancestors", None, infos, list(infos), minimises)


def random_plans(run, count=40):
    rng = random.Random(0)
    keys = [run.best_key, *run.ancestors(run.best_key), *run.members(5)]
    for _ in range(count):
        depth = rng.choice([None, None, 0, 1, 4])
        family = find_family(run, rng.choice(keys), rng.choice(VIEWS), depth)
        rows, width = rng.randint(6, 14), rng.randint(1, 4)
        yield plan_summary(family, rows, width), rows, width


def test_every_relative_is_drawn_folded_or_counted_once_within_the_budget(run):
    for plan, rows, width in random_plans(run):
        family = plan.family
        relatives = {family.focus}
        if family.view != "descendants":
            relatives |= run.ancestors(family.focus, family.generations)
        if family.view != "ancestors":
            relatives |= run.descendants(family.focus, family.generations)
        placed = [key for row in plan.rows for key in row.line + row.beside]
        assert len(placed) == len(set(placed)) == len(plan.drawn) + plan.folded
        assert set(placed) <= relatives
        assert len(placed) + plan.left_out == len(relatives)
        assert {family.focus, family.line[0], family.line[-1]} <= set(plan.drawn)
        assert len(plan.rows) <= rows
        assert all(len(row.beside) + bool(row.more_parents) <= width for row in plan.rows)


def test_rows_are_consecutive_generations_in_which_their_genomes_lived(run):
    for plan, _, _ in random_plans(run):
        for above, below in itertools.pairwise(plan.rows):
            assert above.first <= above.last == below.first - 1
        for row in plan.rows:
            for info in run.infos(row.line + row.beside).values():
                assert info.birth <= row.last
                assert info.last_generation >= row.first


def test_links_are_true_and_point_down_and_the_main_line_is_unbroken(run):
    for plan, _, _ in random_plans(run):
        places = place_boxes(plan)
        for (x, y), (other_x, other_y) in itertools.combinations(places.values(), 2):
            assert y != other_y or abs(x - other_x) > BOX_WIDTH
        for link in plan.links:
            assert places[link.parent][1] < places[link.child][1]
            if not isinstance(link.parent, GroupBox) and not isinstance(link.child, GroupBox):
                assert link.share == run.shares(link.child)[link.parent]
        assert sum(link.main for link in plan.links) == sum(bool(r.line) for r in plan.rows) - 1


def test_the_line_of_descendants_is_a_real_path_to_the_best_of_them(run):
    family = find_family(run, view="descendants")
    assert family.focus == run.main_line(run.best_key)[0]
    assert all(parent in run.parents(child) for parent, child in itertools.pairwise(family.line))
    best = max(info.fitness for info in run.infos(run.descendants(family.focus)).values())
    assert run.info(family.line[-1]).fitness == best


def test_a_panmictic_child_s_shares_add_up_though_most_parents_are_grouped():
    with neat_k2.open_run(run_file("panmictic")) as run:
        child = max(run.members(3), key=lambda key: len(run.parents(key)))
        plan = plan_summary(find_family(run, child), 12, 3)
    links = [link for link in plan.links if link.child == child]
    assert len(plan.rows[-2].more_parents) >= 3
    assert sum(link.share for link in links) == pytest.approx(1)


def test_a_whole_plan_has_every_genome_and_link(run):
    plan = plan_whole(find_family(run))
    keys = {run.best_key, *run.ancestors(run.best_key)}
    assert sorted(plan.drawn) == sorted(keys)
    assert {link[:2] for link in plan.links} == {(p, key) for key in keys for p in run.parents(key)}


@pytest.mark.parametrize("sign", [1, -1])
def test_gains_stand_alone_and_recoveries_fold(sign):
    fitnesses = [1.0] * 30 + [5.0] * 20 + [-50.0] + [5.0] * 19 + [6.0] * 30
    family = chain([sign * fitness for fitness in fitnesses], minimises=sign < 0)
    plan = plan_summary(family, 7, 3)
    assert family.gains() == {30: 4.0, 70: 1.0}
    assert plan.drawn == [0, 30, 70, 99]
    assert [(row.first, row.last) for row in plan.rows if row.folded] == [
        (1, 29),
        (31, 69),
        (71, 98),
    ]


def test_stages_cover_both_a_quick_climb_and_a_long_plateau():
    family = chain([0.0, 1.0, 2.0] + [2.0] * 98)
    assert family.stages(5) == [0, 1, 2, 50, 100]
    assert family.stages(1) == [100]
    assert chain([1.0, 1.0]).stages(6) == [0, 1]


def test_limits():
    with pytest.raises(LimitError, match="10,001 genomes"):
        plan_whole(chain([0.0] * (lineage_plan.MAX_GENOMES + 1)))
    with pytest.raises(LimitError, match="10,000"):
        plan_summary(chain([0.0]), 10**9, 3)
    with pytest.raises(DrawError, match="at least 6 rows"):
        plan_summary(chain([0.0]), 5, 3)


def test_rounding_error_is_no_gain_and_fitnesses_share_one_form():
    family = chain([3.0, 3.5, 4 - 1e-6, 4 - 4e-16, 4.0])
    assert list(family.gains()) == [1, 2, 3]
    scale = FitnessScale(plan_whole(family))
    assert [scale.text(info.fitness) for info in family.infos.values()][::2] == [
        "3.000",
        "4.000",
        "4.000",
    ]
    assert [scale.gain(0.5, 3.5), scale.gain(1e-6, 4.0)] == ["+0.5 fitness", "slight gain"]
    assert FitnessScale(plan_whole(chain([1.0, 12.0]))).text(12.0) == "12"
