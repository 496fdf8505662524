import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from worldmodel.redaction import PLACEHOLDER, redact

KEY = "aB3xZ9" * 6


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("DB_PASSWORD={} npm start", "hunter"),
        ("PGPASSWORD='{}' psql", "two words"),
        ("mysql --password={} app", "abc"),
        ("deploy --api-key {} --force", "opensesame"),
        ("mysql -u root -p{} app", "rootpw"),
        ("sshpass -p {} ssh box", "letmein"),
        ("redis-cli -h cache -a {} ping", "letmein"),
        ("postgres://app:{}@db/main", "p@ss"),
        ("https://bob:{}@example.com/x.git", "plain"),
        ('{{"client_secret": "{}"}}', "plain"),
        ("STRIPE_KEY={} PWD=/srv/app", "abc123def456"),
        ("Server=db;Pwd={}", "abc"),
        ('the admin password is "{}"', "correct horse battery"),
        ("curl -H 'Cookie: {}' host", "session=abcdef123456"),
        ("passport number {}", "X1234567"),
        ("password: {}", "hunter22"),
        ("CREATE USER a WITH PASSWORD '{}'", "swordfish"),
        ("CREATE USER a IDENTIFIED BY '{}'", "swordfish"),
        ("git clone https://{}@example.com/a/b", "0123456789abcdef0123"),
        ("curl https://hooks.slack.com/services/{}", "T0000/B0000/abcdefghijkl"),
        ("aws configure set aws_secret_access_key {}", "abcdef/ghijkl"),
        ("npm config set //example.com/:_authToken {}", "abcd1234"),
        ("gh secret set DEPLOY --body {}", "swordfish"),
        ("echo {} | sudo -S ls", "swordfish"),
        ("openssl enc -pass pass:{}", "swordfish"),
        ("The password is {}", "swordfish"),
        ("the wifi password is {}, and the door is open", "482913"),
        ("The passphrase for the vault is {}.", "open-sesame"),
        ("POSTGRES_PASSWORD: {}\r\nports:", "letmein"),
        ("The password for the staging database is {} now", "Tr0ub4dor&3"),
        ("curl -H 'Authorization: Bearer {}'", "abcdef123456789"),
        ("use {} for it", "sk-proj-" + KEY),
        ("use {} for it", "ghp_" + KEY),
        ("use {} for it", "xoxb-" + "1234567890-abcdefghijkl"),
        ("cut off: {}", "-----BEGIN RSA " + "PRIVATE KEY-----\nMIIabc"),
        ("card {} expires", "4111 1111 1111 1111"),
        ("card {}.", "378282246310005"),
        ("her number is {}", "536-90-4399"),
        ("pay {} today", "DE89 3704 0044 0532 0130 00"),
    ],
)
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
