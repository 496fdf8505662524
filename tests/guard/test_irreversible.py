import pytest

from tests.support.judging import actions_of
from worldmodel.guard.actions import UseTool
from worldmodel.guard.irreversible import is_irreversible


@pytest.mark.parametrize(
    ("grave", "mild"),
    [
        ("git push o +a", "git push"),
        ("npm publish", "npm publish --dry-run"),
        ("rm -fr a", "rm a"),
        ("terraform -chdir=a destroy", "terraform plan"),
        ("aws ec2 terminate-instances", "aws ec2 describe-instances"),
        ("psql -c 'drop table a'", "psql -c 'select 1'"),
        (UseTool("github", "delete_repository"), UseTool("github", "get_issue")),
    ],
)
def test_what_cannot_be_undone(grave, mild):
    assert is_irreversible(actions_of(grave)[0])
    assert not is_irreversible(actions_of(mild)[0])
