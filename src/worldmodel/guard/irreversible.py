"""Which actions cannot be undone. Advice about one of these is binding, and it is approved one call at a time."""

from functools import cache

from worldmodel.guard.actions import Action, Run, UseTool
from worldmodel.guard.history import History
from worldmodel.guard.matchers.command import CommandMatcher, CommandPattern, command_pattern
from worldmodel.guard.matchers.tool import ToolMatcher, ToolPattern
from worldmodel.guard.scene import Scene

_COMMANDS = """
    git push --force, git push --delete, git reset --hard, git clean --force, git stash drop, git stash clear,
    git branch -D, git checkout --force, git checkout ., git restore ., git filter-branch, git filter-repo,
    git reflog expire, git gc --prune, git worktree remove --force,
    gh repo delete, gh release create, gh release delete, gh pr merge, gh issue delete,
    npm publish, npm unpublish, pnpm publish, yarn publish, bun publish, changeset publish, lerna publish,
    cargo publish, cargo yank, uv publish, poetry publish, hatch publish, twine upload, gem push, gem yank,
    dotnet nuget push, mvn deploy, mvnw deploy, gradle publish, gradlew publish, docker push,
    terraform destroy, terraform apply, tofu destroy, tofu apply, pulumi destroy, cdk destroy, kubectl delete,
    helm uninstall, aws s3 rm, aws s3 rb, aws * delete-*, aws * terminate-*, gcloud * * delete, az * delete,
    docker system prune, docker volume rm, docker volume prune, docker compose down -v, docker-compose down -v,
    dropdb, prisma migrate reset, prisma db push --force-reset, supabase db reset, manage.py flush,
    rails db:drop, rails db:reset, rake db:drop, rake db:reset, artisan migrate:fresh, artisan db:wipe,
    rm -rf, shred, find -delete, mkfs, wipefs
"""
_DATABASE_CLIENTS = ("psql", "mysql", "mariadb", "sqlite3", "mongosh", "redis-cli", "clickhouse-client")
_DESTRUCTIVE_QUERY = r"(?i)\b(drop\s+(table|database|schema)|truncate\s|delete\s+from|flush(all|db)|dropDatabase)"
_TOOLS = ("*delete*", "*drop_*", "*destroy*", "*purge*", "*publish*", "*merge_pull*")
_NOWHERE = Scene("", "", History())


@cache
def _commands() -> CommandMatcher:
    queries = [CommandPattern(client, arguments=_DESTRUCTIVE_QUERY) for client in _DATABASE_CLIENTS]
    return CommandMatcher([*map(command_pattern, _COMMANDS.split(",")), *queries])


@cache
def _tools() -> ToolMatcher:
    return ToolMatcher([ToolPattern(tool=tool) for tool in _TOOLS])


def is_irreversible(action: Action) -> bool:
    if isinstance(action, UseTool):
        return any(_tools().hits([action], _NOWHERE))
    return isinstance(action, Run) and any(_commands().hits([action], _NOWHERE))
