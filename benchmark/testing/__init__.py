"""The checks that every plugin should pass, for `check` and for pytest:

@pytest.mark.parametrize("check", plugin_checks("my_feature"), ids=str)
def test_conforms(check):
    check()
"""

from benchmark.testing.suite import Check, CheckFailed, plugin_checks

__all__ = ["Check", "CheckFailed", "plugin_checks"]
