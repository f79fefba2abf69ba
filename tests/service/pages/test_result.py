import pytest

from tests.service.cli.running import SLIPS
from tests.service.servers import repaired, text_of


@pytest.mark.parametrize(("padding", "is_run"), [(0, True), (200_000, False)])
def test_a_long_design_is_shown_without_being_run(plain, padding, is_run):
    result = repaired(plain, f"{text_of(SLIPS)}\n## Notes\n\n{'x' * padding}\n")
    page = plain.get(f"/repairs/{result['id']}").text
    assert 'id="comparison"' in page
    assert ('id="trial"' in page, "judgefix trial" not in page) == (is_run, is_run)
