import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.secrets import SHAPES
from worldmodel.redaction import PLACEHOLDER, redact


@pytest.mark.parametrize(("template", "secret"), SHAPES)
def test_secrets_are_removed(template, secret):
    assert redact(template.format(secret)) == template.format(PLACEHOLDER)


@pytest.mark.parametrize(
    "text",
    [
        "fixed in 3f786850e387550fdab836ed7e6dc881de23001b",
        "git clone git@github.com:acme/api.git",
        "src/very/long/path/to/some_module/with/many/parts/secret_token.py:120",
        "at 2026-03-01T10:20:30.123456+01:00, or 1772360430123456, or 20260301102030",
        "id 123e4567-e89b-12d3-a456-426614174000",
        "export API_KEY=$FROM_VAULT",
        "password = get_password()",
        "token: ${{ secrets.TOKEN }}",
        "The token is refreshed hourly and the password is hashed with bcrypt",
        "The password is argon2id hashed, the secret is base64-encoded and the token is 256-bit",
        "Moved the secret to ops/vault1.yaml and set the token to 2026-03-01T10:20:30Z",
        "The password is wrong, the password is required. The password is optional; a password is too short",
        "def log_in(password: str, old_password: bytes)",
        "SORT_KEY=created_at",
        "max_tokens=4096",
        "token: str",
        "the pw is hashed",
        "tests pass: 12",
        "pass: 12, fail: 0",
        "first pass: parse the file",
        "second pass: resolve",
        "key: value",
        "primary key: user_id",
        "the cache key is sha256 of the lockfile",
        "sort key: createdAt",
        "the token is AccessTokenProvider",
        "token: refreshTokenFromCookie",
        "secret: true",
        "pwd: /srv/app",
        "PWD=/srv/app",
        "git checkout -p main",
        "docker run -u 1000:1000 img",
        "curl -u $USER:$PASS h",
        "password: Optional[str]",
        "The password field is hidden",
        "reset the password via email",
        "with password authentication",
        "passwords: argon2",
        "token = lexer.next()",
        "token = tokens[0]",
        "token = next_token",
        "secret = settings.SECRET",
        "password=password,",
        "login(user=u, password=pw)",
        "eos_token='</s>'",
        "pad_token=tokenizer.eos_token",
        "token=None",
        "max_token=100",
        "bypass=1",
        "compass: north",
        "sha256:62e6a506af11bfb4f2a9a2fad282a05a7a889fd095913dd68bf985a4b3cb6ce4",
        "toolu_011ESpcUOpfVecHGEKESu6HY",
        "dist/assets/index-xKvZlKFE.js",
        "AbstractSingletonProxyFactoryBean",
        "test_HTTP2ServerPushV3_with_TLS13",
        "XMLHttpRequestEventTarget2D",
        "pin the version to 1234",
        "pin: 3.12",
        "the key is 3f786850e387550fdab836ed7e6dc881de23001b in git",
        "sk-learn-compatible-estimators",
        "tar -p x",
        "https://h/x?key=name&code=404",
        "the token is expired",
        "the secret is rotated",
        "Bearer authentication",
        "authorization: required",
        "secrets: inherit",
        "id-token: write",
        "persist-credentials: false",
        "credentials: 'include'",
        "pass the token to getUserById2",
        "SECRET_NAME=prod-db",
        "the api key is in Vault",
        "auth: oauth2",
        "cus_L1YnsRjRa0vhBy",
        "01ARZ3NDEKTSV4RRFFQ69G5FAV",
        "--token-file path",
        "fix: password reset flow",
        "feat(token): add refresh",
        "Password: see the vault",
        "mkdir -p build && docker run -p 80:80 web",
        "http://localhost:8080/users/@me",
        "write to ann@example.com or call +1 415 555 0132",
    ],
)
def test_ordinary_text_stays_whole(text):
    assert redact(text) == text


def test_contacts_go_on_request():
    text = "ann@example.com, +1 415 555 0132, (415) 555-0132, git@github.com:a/b.git, 2026-03-01"
    assert redact(text, contacts=True) == "[redacted], [redacted], [redacted], git@github.com:a/b.git, 2026-03-01"


def test_private_passages_are_dropped_even_if_unclosed():
    assert redact("a <private>b\nc</private>d <PRIVATE>e") == "a d "


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from(["token=", "x1y2z3", " ", "'", "\ud800", "é", "\n", "--password ", "\0"])).map("".join))
def test_any_text_can_be_stored_and_needs_no_second_pass(text):
    once = redact(text)
    assert redact(once.encode().decode()) == once
