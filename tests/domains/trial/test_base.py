import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from domains.expressions.functions.values import CannotTell
from domains.trial.base import Base
from domains.trial.blueprint import Blueprint
from domains.trial.cells import display
from domains.trial.samples import Samples
from domains.trial.scenarios import DEFAULT_NOW
from tests.domains.trial.trying import cells_of, design_of, passes, run

SHOP = """
    ## Tables

    ### Products

    - Product: text
    - Price: currency
    - Tags: multi select; options: New | Sale

    ### Orders

    - Order: text
    - Items: two-way link; table: Items; reverse: Of order
    - Product list: formula; expression: `[Items].[Product].[Product].UNIQUE().ARRAYJOIN(",")`
    - Sold: formula; expression: `IF([Items].COUNTA() >= 1, "Sold " & [Items].COUNTA() & " items", "No sales")`

    ### Items

    - Number: auto number
    - Of order: two-way link; table: Orders; reverse: Items; multiple: no
    - Product: link; table: Products; multiple: no
    - Size: single select; options: Small | Medium | Large; default: Medium
    - Quantity: number; default: 1
    - Shipped: date
    - Packer: user
    - Changed by: modified by
    - Total: formula; expression: `[Quantity] * [Product].[Price]`

    #### Views

    - By size: grid; sort: [Size] desc | [Quantity] asc
    - Shipped today: grid; filter: [Shipped] = TODAY()
    - Few: grid; filter: [Quantity] < 2
    - Mine: grid; filter: [Packer] = me
"""
GIVEN = """
    given:
      Items:
        - {Of order: A, Product: Pen, Size: Small, Quantity: 3, Shipped: 2027-03-01 15:00, Packer: [Ada, Bo]}
        - {Of order: A, Product: Ink, Size: Large, Quantity: null, Packer: Bo}
        - {Of order: A, Product: Pen, Quantity: 2}
        - {Product: Pen}
      Orders: [{Order: A}, {Order: B}]
      Products: [{Product: Pen, Price: 2, Tags: [New, Sale]}, {Product: Ink, Price: 5, Tags: Sale}]
"""


def shop_with(field, *more):
    return design_of(SHOP.replace("- Price: currency", f"- Price: currency\n    - X: {field}"), *more)


def test_links_chain_and_defaults_apply():
    passes(
        design_of(SHOP),
        GIVEN
        + """
    then:
      - {table: Orders, record: A, values: {Items: [1, 2, 3], Product list: "Pen,Ink", Sold: Sold 3 items}}
      - {table: Orders, record: B, values: {Items: null, Sold: No sales}}
      - {table: Items, record: 4, values: {Size: Medium, Quantity: 1, Total: 2}}
    """,
    )


def test_both_sides_of_a_link_follow_every_change():
    passes(
        design_of(SHOP),
        GIVEN
        + """
    when:
      - {update: Orders, record: B, values: {Items: [1, 4]}}
      - {delete: Items, record: 2}
      - {delete: Products, record: Pen}
      - {add: Items, user: Cy, values: {Of order: A}}
    then:
      - {table: Orders, record: A, values: {Items: [3, 5]}}
      - {table: Items, record: 1, values: {Of order: B, Product: null, Total: 0}}
      - {table: Items, record: 5, values: {Changed by: Cy}}
    """,
    )


def test_views_filter_and_sort():
    passes(
        design_of(SHOP),
        GIVEN
        + """
    then:
      - {table: Items, view: By size, records: [2, 4, 3, 1]}
      - {table: Items, view: Shipped today, records: [1]}
      - {table: Items, view: Few, records: [4]}
      - {table: Items, view: Mine, user: Bo, records: [2, 1]}
    """,
    )
    assert (
        run(design_of(SHOP), GIVEN + "    then: [{table: Items, view: By size, records: [1, 2, 3, 4]}]").passed is False
    )


@pytest.mark.parametrize(
    ("field", "expected"),
    [
        ("lookup; from: [Items].[Quantity]; where: [Product] = this.[Product]", "[3, 2, 1]"),
        ("lookup; from: [Items].[Of order]; where: [Product] = this.[Product]; aggregate: unique", "[A]"),
        ("lookup; from: [Items].[Of order]; where: [Product] = this.[Product]; aggregate: count", "2"),
        ("lookup; from: [Items].[Packer]; where: [Quantity] != 9; aggregate: count unique", "2"),
        ("lookup; from: [Items].[Total]; where: [Product] = this.[Product]; aggregate: average", "4"),
        ("lookup; from: [Items].[Shipped]; where: [Product] = this.[Product]; aggregate: max", "2027-03-01 15:00"),
        (
            'lookup; from: [Items].[Quantity]; where: [Size] = "Small" or [Quantity] <= this.[Price]; aggregate: sum',
            "6",
        ),
        ("lookup; from: [Products].[Price]; where: [Tags] = this.[Tags]; aggregate: sum", "2"),
        ("lookup; from: [Products].[Price]; where: [Tags] contains this.[Tags]; aggregate: sum", "7"),
        ('lookup; from: [Items].[Quantity]; where: [Shipped] = "2027-03-01"; aggregate: count', "0"),
        ("formula; expression: `[Items].COUNTIF(CurrentValue.[Product] = [Product])`", "3"),
        (
            "formula; expression: "
            "`FIRST([Items].FILTER(CurrentValue.[Product] = [Product]).SORTBY([Items].[Quantity], TRUE).[Size])`",
            "Medium",
        ),
        (
            "formula; expression: "
            "`[Items].FILTER(CurrentValue.[Quantity] > 1 && [Product] = CurrentValue.[Product]).[Total].SUM()`",
            "10",
        ),
        ("formula; expression: `[Products].[Tags].LISTCOMBINE().UNIQUE()`", "[New, Sale]"),
        ("formula; expression: `[Price] / SUM([Products].[Price])`", "0.2857"),
    ],
)
def test_lookups_and_formulas_across_tables(field, expected):
    passes(shop_with(field), GIVEN + f"    then: [{{table: Products, record: Pen, values: {{X: {expected}}}}}]")


def test_a_lookup_mixes_records_that_share_a_name():
    lookup = "lookup; from: [Items].[Quantity]; where: [Product] = this.[Product]; aggregate: sum"
    scenario = """
    when:
      - {update: Products, record: Ink, values: {Product: Pen, Price: 9}}
    then: [{chart: All, equals: 12}]
    """
    chart = "## Dashboards\n\n### D\n\n- All: number card; table: Products; measure: SUM([X])"
    passes(shop_with(lookup, chart), GIVEN + scenario)


def test_charts_group_twice_measure_twice_and_leave_out_empty_groups():
    charts = """
    ## Dashboards

    ### D

    - Both: combo; table: Items; group: [Product] | [Size]; measure: SUM([Total]) | MAX([Quantity])
    - Orders: pie; table: Items; group: [Of order]; measure: count
    - None: number card; table: Items; measure: SUM([Quantity]); filter: [Quantity] > 99
    """
    then = """
    then:
      - {chart: Both, equals: {Pen: {Small: [6, 3], Medium: [6, 2]}, Ink: {Large: [0, null]}}}
      - {chart: Orders, equals: {A: 3}}
      - {chart: Orders, equals: {A: 3, null: 1}}
      - {chart: None, equals: 0}
    """
    passes(design_of(SHOP, charts), GIVEN + then)


def test_a_ranking_keeps_its_first_ten_and_a_group_of_several_values_cannot_be_told():
    charts = """
    ## Dashboards

    ### D

    - Top: ranking; table: Products; group: [Product]; measure: SUM([Price])
    - Tagged: pie; table: Products; group: [Tags]; measure: count
    """
    design = design_of(SHOP, charts)
    rows, top = [{"Product": f"P{n}", "Price": n} for n in range(12)], {f"P{n}": n for n in range(2, 12)}
    passes(design, f"given: {{Products: {rows}}}\nthen: [{{chart: Top, equals: {top}}}]")
    assert run(design, GIVEN + "    then: [{chart: Tagged, equals: {New: 1, Sale: 2}}]").passed is None


def test_an_index_finds_what_a_scan_would():
    formulas = [f"[T].COUNTIF(CurrentValue.[{field}] = {value})" for field, value in (("On", 1), ("N", 0), ("N", 2))]
    rows = [{"On": True, "N": 2.0}, {"N": 0.0}, {}]
    assert cells_of(*formulas, fields="- On: checkbox\n- N: number", rows=rows) == [1, 2, 1]


def test_fields_in_a_circle_cannot_be_told():
    assert all(isinstance(cell, CannotTell) for cell in cells_of("[F1] + 1", "[F0] + 1"))


def test_a_very_long_chain_of_formulas_cannot_be_told():
    assert isinstance(cells_of(*(f"[F{number + 1}] + 1" for number in range(250)), "1")[0], CannotTell)


CHANGES = st.one_of(
    st.tuples(
        st.just("Items"), st.sampled_from(["Quantity", "Product", "Of order", "add", "delete"]), st.integers(0, 9)
    ),
    st.tuples(st.just("Products"), st.sampled_from(["Price", "Product", "add", "delete"]), st.integers(0, 9)),
    st.tuples(st.just("Orders"), st.sampled_from(["Items", "add", "delete"]), st.integers(0, 9)),
)
WITH_LOOKUP = shop_with("lookup; from: [Items].[Total]; where: [Product] = this.[Product]; aggregate: sum")


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(st.lists(CHANGES, min_size=1, max_size=8))
def test_what_is_kept_between_changes_is_never_stale(changes):
    def everything(base):
        return [display(base.cell(row, field)) for field in base.design.fields for row in base.rows[field.table]]

    watched, fresh = (Base(Blueprint(WITH_LOOKUP), DEFAULT_NOW) for _ in range(2))
    for base in (watched, fresh):
        samples = Samples(base)
        samples.fill()
        for name, change, index in changes:
            if base is watched:
                everything(base)
            table, rows = base.design.tables[name], list(base.rows[name])
            if change == "add" or not rows:
                base.add(name, samples.row(table, index), "Ada")
            elif change == "delete":
                base.delete(rows[index % len(rows)])
            else:
                base.update(rows[0], {table.fields[change]: samples.value(table.fields[change], index)}, "Ada")
    assert everything(watched) == everything(fresh)
