import msgspec
import pytest
from msgspec.structs import replace

from tests.support.box import git, write_files
from tests.support.judging import constraint, stops, violations
from worldmodel.errors import UserError
from worldmodel.guard.matchers import Pattern
from worldmodel.guard.matchers.command import CommandPattern, command_pattern


def narrowed(text, **conditions):
    return replace(command_pattern(text), **conditions)


def check(pattern, stopped, passed, **options):
    assert [call for call in stopped.split(" ¦ ") if call and not stops(pattern, call, **options)] == []
    assert [call for call in passed.split(" ¦ ") if stops(pattern, call, **options)] == []


@pytest.mark.parametrize(
    ("rule", "stopped", "passed"),
    [
        ("npm", "npm ci ¦ cd a && CI=1 npm t ¦ npm i --dry-run", "pnpm i ¦ npx x ¦ npm --version ¦ which npm"),
        ("yarn", "yarn ¦ yarn build", "yarn --version"),
        ("yarn install", "yarn ¦ yarn --frozen-lockfile", "yarn build"),
        ("pip", "pip3 list ¦ python3.12 -m pip list ¦ .venv/bin/pip list", "uv pip list ¦ pipx list"),
        ("python3", "python3.12 x.py", "python x.py"),
        ("npm install", "npm i x ¦ npm --prefix web add x", "npm run install ¦ npm view install"),
        ("npm run dev", "npm run -s dev ¦ npm run-script dev -- --port 1", "npm run dev:docs ¦ npm test dev"),
        ("pnpm db:push", "pnpm run db:push ¦ pnpm -F web db:push ¦ pnpm --odd db:push", "pnpm run x db:push"),
        ("yarn build", "yarn workspace web build", "yarn workspace build test"),
        ("bun test", "bun test a", "bun run test"),
        ("npm test -- --watch", "npm t -- --watch", "npm test"),
        ("jest", "npx jest@29 ¦ yarn jest ¦ pnpm exec jest ¦ node_modules/.bin/jest", "npm rm jest ¦ pnpm add jest"),
        ("npx jest", "npx -y jest", "pnpm exec jest"),
        ("npx prisma db push", "pnpm prisma db push", "npx prisma db pull"),
        ("python manage.py flush", "./manage.py flush ¦ python3 manage.py flush", "python manage.py check"),
        ("bin/test", "bin/test ¦ ./bin/test -v ¦ cd bin && ./test ¦ bash bin/test", "test -f a"),
        ("sudo pip install", "sudo -H pip3 install x", "pip install x"),
        (
            "git push --force",
            "git -C a push -uf ¦ git push o +main ¦ git push --force-with-lease=a ¦ git push --mirror",
            "git push --follow-tags ¦ git fetch -f ¦ git push -f --dry-run ¦ git push -o -f ¦ git stash push -f",
        ),
        ("git push --force-with-lease", "git push --force-with-lease", "git push -f"),
        ("git commit --amend", "git --no-pager commit --amen", "git commit -m --amend ¦ git commit -- --amend"),
        (
            "--no-verify",
            "git commit -anm x ¦ git push --no-verify ¦ git -c core.hooksPath=/dev/null commit",
            "git push -n ¦ git commit -m '--no-verify' ¦ echo --no-verify ¦ git log --grep --no-verify-x",
        ),
        ("HUSKY=0 git commit", "HUSKY=0 git commit ¦ export HUSKY=0; git commit", "HUSKY=1 git commit ¦ git commit"),
        ("git add .", "git add ./ ¦ git add a .", "git add .env ¦ git add ./a"),
        ("git stash", "git stash -u ¦ git stash pop", "git stash list ¦ git stash --help"),
        ("git checkout -- <file>", "git checkout -- a ¦ git checkout HEAD -- a", "git checkout a ¦ git checkout -b a"),
        ("git push origin main", "git push -u up HEAD:main", "git push origin main:a"),
        ("git reset --hard HEAD", "git reset --hard", "git reset HEAD"),
        ("npm install <package>", "npm i -D a", "npm install"),
        ("git tag", "git tag v1", "git tag ¦ git tag -l 'v*'"),
        ("git branch -D <name>", "git branch --delete --force a ¦ git branch -D a", "git branch -d a"),
        ("git commit -m <message>", "git commit -am x", "git commit"),
        ("rm -rf", "rm -f -R a ¦ rm --recursive --force a", "rm -r a ¦ git rm -rf a"),
        ("cargo --release", "cargo +nightly b -r ¦ cargo test --release", "cargo run -- --release"),
        ("make deploy", "make -C a clean deploy", "make deploy-docs ¦ make -n deploy ¦ make -C deploy"),
        ("terraform apply", "terraform -chdir=a apply", "terraform plan -out apply"),
        ("go test -race", "go test ./... -race", "go test -run -race"),
        ("mvn -DskipTests", "mvn install -DskipTests=true", "mvn install -Dother"),
        ("-DskipTests", "./mvnw -DskipTests install", "mvn install"),
        ("git config --global", "git config --global a b", "git config --global --get a"),
        ("pytest -n auto", "pytest -nauto ¦ pytest --numprocesses=auto", "pytest -n 2"),
        ("docker compose down -v", "docker compose -f a down --volumes", "docker compose down"),
        ("ship --env prod", "ship --env=prod ¦ ship now --env prod", "ship --env dev prod"),
        ("ship now", "ship --env prod now", "ship later now"),
        ("rails db:*", "bin/rails db:drop ¦ bundle exec rails db:reset", "rails test"),
        ("find -delete", "find . -name a -delete", "find . -depth"),
    ],
)
def test_a_command_in_its_other_spellings(rule, stopped, passed):
    check(command_pattern(rule), stopped, passed)


@pytest.mark.parametrize(
    ("pattern", "stopped", "passed"),
    [
        (narrowed("git commit", without_flags=("-s",)), "git commit -m s", "git commit -sm a ¦ git commit --signoff"),
        (narrowed("dotnet run", without_flags=("--only",)), "dotnet run", "dotnet run -- --only=a"),
        (
            narrowed("pytest", without_operands=True),
            "pytest -x -n 4 --tb short ¦ uv run pytest .",
            "pytest -x a.py ¦ pytest -k a ¦ pytest --co ¦ pytest $FILES",
        ),
        (narrowed("pnpm test", without_operands=True), "pnpm run test", "pnpm test a ¦ pnpm -F web test"),
        (narrowed("rspec", without_wrappers=("bundle exec",)), "time rspec", "bundle exec rspec ¦ rspec --version"),
        (narrowed("phpunit", system=True), "phpunit ¦ /usr/bin/phpunit", "vendor/bin/phpunit ¦ composer exec phpunit"),
        (narrowed("make", without_env=("CI",)), "make", "CI=1 make ¦ env CI=1 make"),
        (narrowed("python", unless=(command_pattern("python3"),)), "python a", "python3 a"),
        (narrowed("rspec", unless=(command_pattern("bin/rspec a", exact=True),)), "rspec a", "bin/rspec a"),
        (narrowed("psql", arguments="(?i)drop"), "psql -c 'DROP x'", "psql -c 'select'"),
        (narrowed("git add", paths=("dist/",)), "git add dist ¦ cd dist; git add .", "git add src ¦ git add -A"),
        (narrowed("dotnet test", paths=("a/b/",)), "cd a/b; dotnet test ¦ dotnet test a/b/c", "dotnet test a/c"),
        (
            narrowed("git commit", message="(?i)co-authored-by"),
            "git commit -m a -m Co-Authored-By:b ¦ git commit -F - <<< co-authored-by ¦ "
            "echo co-authored-by > m; git commit -F m ¦ git commit --amend --trailer Co-authored-by=b",
            "git commit -m a ¦ git log --grep co-authored-by",
        ),
        (
            narrowed("git commit", without_message="^(feat|fix): "),
            'git commit -am wip ¦ git commit -m wip -m "fix: $X"',
            'git commit -m "fix: a" ¦ git commit --amend --no-edit ¦ git commit -m "$MESSAGE"',
        ),
        (narrowed("git commit", without_message="^.{1,5}$"), "git commit -m lengthy", "git commit -m a -m lengthy"),
        (narrowed("git commit", message="("), "", "git commit -m a"),
        (narrowed("gh pr create", without_message="^fix"), "gh pr create -b fix -t a", "gh pr create -b a --fill"),
        (
            CommandPattern("git", without_branch_name="^fix/"),
            "git checkout -b a ¦ git switch -c a ¦ git branch a ¦ git branch -m fix/a b ¦ git worktree add -b a ../a",
            "git checkout a ¦ git switch -c fix/a ¦ git branch -d a ¦ git branch ¦ git branch -m ¦ git checkout -b $B",
        ),
    ],
)
def test_further_conditions(pattern, stopped, passed):
    check(pattern, stopped, passed)
    assert msgspec.json.decode(msgspec.json.encode(pattern), type=Pattern) == pattern


def test_branches(tmp_path):
    main, topic = tmp_path / "main", tmp_path / "topic"
    write_files(main, {"a": ""})
    git(main, "init", "-qb", "main")
    git(main, "commit", "--allow-empty", "-m", "Begin")
    git(main, "worktree", "add", "-b", "topic", topic)
    push, commit = narrowed("git push", branches=("main",)), narrowed("git commit", branches=("main",))
    check(
        push,
        "git push ¦ git push o HEAD ¦ git push o a:refs/heads/main",
        "git push o main:a ¦ git push --tags",
        root=main,
    )
    check(push, "git push o main ¦ git -C ../main push ¦ git switch main && git push", "git push", root=topic)
    check(commit, "git commit ¦ git checkout a; git commit", "git checkout -b b && git commit", root=main)


@pytest.mark.parametrize("text", ["", "a && b", "a | b", "echo 'a", "<command>", "A=1"])
def test_a_rule_names_one_simple_command(text):
    with pytest.raises(UserError):
        command_pattern(text)


def test_a_rule_on_staging_holds_for_the_files_that_git_would_take_in(tmp_path):
    root = tmp_path.resolve()
    write_files(
        root, {".gitignore": "ignored/\n", "ignored/.env": "", "web/.env": "", "web/.env.example": "", "a/b": ""}
    )
    git(root, "init", "-q")
    spared = (CommandPattern("git", paths=(".env.example",)),)
    rule = constraint(*(CommandPattern("git", (word,), paths=(".env*",), unless=spared) for word in ("add", "commit")))

    def stopped(*commands):
        return [command for command in commands if violations([rule], command, root)]

    sweeping = ["git add -A", "git add .", "git add web", "cd a && git add --all", "git add -f ignored"]
    sweeping += ["touch a/.env && git add a", "git add web/.env.example web/.env", "git add a;" * 30]
    assert stopped(*sweeping) == sweeping
    assert not stopped("git add a web/.env.example", "git add -u", "cd a && git add .", "git commit -am a")
    assert not stopped("rm web/.env && git add -A", "echo .env >> .gitignore; git add .", "touch ignored/a; git add i*")
    git(root, "add", "web")
    assert violations([rule], "git commit", root)[0].detail == "runs `git commit`, which takes in `web/.env`"
    assert not stopped("git rm --cached web/.env && git commit")
