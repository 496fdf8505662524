"""The places in which people and programs write secrets."""

from collections.abc import Callable
from typing import NamedTuple

from worldmodel.redaction.values import (
    has_digit,
    is_card,
    is_generated,
    is_iban,
    is_literal,
    is_no_commit,
    is_no_predicate,
    is_no_sentence,
    is_no_word,
    is_random,
)


class Rule(NamedTuple):
    cue: str
    """An RE2 expression that ignores case. The pattern is tried only on a line in which it is found."""
    pattern: str
    """Its last matched group is removed, or the whole match if it has none."""
    accepts: Callable[[str], bool] = bool


_TRANSLATED = "passwort|kennwort|wachtwoord|contraseña|senha|mot de passe|hasło|пароль|密码|密碼|パスワード|비밀번호"
_PASSWORD = rf"(?:pass(?:word|wd|phrase|code)|(?<![a-z])(?:pwd?|psk)|\b(?:db|admin|root|my) ?pass\b|{_TRANSLATED})"
_KEY = r"(?:api|access|account|secret|private|signing|encryption|master|license)[_ -]?key"
_TOKEN = r"(?<!eos_|bos_|pad_|unk_|sep_|cls_|max_)token"
_NAME = rf"(?:{_PASSWORD}|(?<![a-z])pass(?==)|[_-]pass|secret|{_TOKEN}|credentials?|{_KEY})"
_VARIABLE = r"\b[A-Z_]{0,40}(?:PASSWORD|_PASS|SECRET|_TOKEN|API_KEY|SECRET_KEY)"
_PASSWORD_CUE = rf"pass(?:word|wd|phrase|code)|(?:^|[^a-z])(?:pwd?|psk)\b|(?:db|admin|root|my) ?pass\b|{_TRANSLATED}"
_NAME_CUE = (
    rf"(?:{_PASSWORD_CUE}|pass|secret|token|credentials?|key)(?:\W*[:=：]|['’]s | (?:is|was|to|for|of|on|[|-]) )"
)
_NUMBER_CUE = r"\d(?:[ ().-]{0,2}\d){6}"

_QUOTED = r"""(?:"([^"\n]+)"|'([^'\n]+)'|`([^`\n]+)`|“([^”\n]+)”)"""
_VALUE = rf"""(?:{_QUOTED}|([^\s"'`]+))"""
_IS = r"(?:(?: (?:for|of|to|on)(?: \S+){1,4}?)? (?:is|was)|['’]s)(?: now)?:? "
_LABELS = r"(?:\*\*)?(?: ?[:：]| =)(?:\*\*)?\s{0,20}"
_CLAUSE_ENDS = r"""(?=[,;!)]|[.`"'](?!\w)|[ \r]*$| +[#&|]| (?:and|but|now|for|on)\b)"""
_ARGUMENT = r"(?:[a-z_]+\.[a-z_.]+|[a-z_]*(?:pw|pass|secret|token|key)[a-z]{0,4})[,)]"
"""A variable that is passed in a call."""
_SAME_COMMAND = r"[^\n|;&]{0,200}?"


def _option(programs: str, flag: str) -> Rule:
    return Rule(programs, rf"\b(?:{programs})\w*(?= ){_SAME_COMMAND} {flag}(?!-){_VALUE}", is_literal)


_NAMED = (
    Rule(_NAME_CUE, rf"(?i){_NAME}=(?![=>]|(?-i:{_ARGUMENT})){_VALUE}", is_literal),
    Rule(_NAME_CUE, rf"""(?i){_NAME}["']?\]?(?:: str)? {{0,20}}(?::=|=>|[:=]) {{0,20}}b?{_QUOTED}""", is_literal),
    Rule(_NAME_CUE, rf"(?i){_NAME}(?:{_LABELS}|{_IS}| to | [|-] ){_VALUE}", is_no_word),
    Rule(_NAME_CUE, rf"{_VARIABLE}(?: = |: )([\w-]+){_CLAUSE_ENDS}", is_no_predicate),
    Rule("env |setx |set -", rf"\b(?:ENV|setx?(?: -\w+)?) {_VARIABLE} {_VALUE}", is_literal),
    Rule(
        r"(?:key|secret|salt|cookie|_pat|_auth)\w*[=:]",
        rf"(?<![A-Z])(?:KEY|SECRET|SALT|COOKIE|PAT|AUTH)(?:_[A-Z]+){{0,3}}(?:=|: ){_VALUE}",
        is_no_word,
    ),
    Rule(
        r"key(?:-data| is)?\W*[\w+/]{12}",
        r"(?i)key(?:-data)?(?: is|:| ?=)? ?[\"'`]?([a-z0-9+/]{20,}=*)(?![\w./-])",
        is_no_commit,
    ),
    Rule(r"(?:pass|password|secret|token|key)['\"],", rf"""\(["']{_VARIABLE}["'], ?{_QUOTED}""", is_literal),
    Rule("value=", rf"""(?i){_NAME}" value={_QUOTED}""", is_literal),
    Rule("</", rf"(?i){_NAME}>([^<\n]{{1,200}})</", is_literal),
    Rule(r"auth ?= ?\(|basicauth\(", rf"""(?i)auth ?=? ?\(["'][^"'\n]{{1,100}}["'], ?{_QUOTED}""", is_literal),
    Rule("cookie:", r"(?i)cookie: *([^\s=]{1,100}=[^\n\"']+)", has_digit),
    Rule("bearer |basic ", r"(?i)(?:bearer|authorization: basic) ([\w.~+/=-]{8,})", is_no_word),
    Rule("password '", r"(?i)\bpassword '([^'\n]+)'", is_literal),
    Rule("identified", r"(?i)(?:\b(?:user|to) \S+ identified(?: with \w+)? by|(?-i:IDENTIFIED BY)) '([^'\n]+)'"),
    Rule("requirepass|masterauth", rf"(?:requirepass|masterauth) (\S+?){_CLAUSE_ENDS}", is_no_predicate),
    Rule("machine ", r"\bmachine \S+ login \S+ password (\S+)", is_literal),
)
_IN_SENTENCES = (
    Rule(_PASSWORD_CUE, rf"(?i){_PASSWORD}{_IS}{_QUOTED}", is_literal),
    Rule(_PASSWORD_CUE, rf"(?i){_PASSWORD}(?:{_LABELS}|{_IS})(\w[\w-]*){_CLAUSE_ENDS}", is_no_predicate),
    Rule(_PASSWORD_CUE, rf"(?i){_PASSWORD}(?:: |{_IS})(\w+(?: \w+){{2,7}}?){_CLAUSE_ENDS}", is_no_sentence),
    Rule(_PASSWORD_CUE, rf"""(?i){_PASSWORD}(?: ->|["'],)?[ \t是为は](?![-*]){_VALUE}""", is_no_word),
    Rule(r"password\(", rf"(?i)password\({_QUOTED}\)", is_literal),
    Rule("token |auth ", r"(?i:\btoken|(?-i:AUTH)) ([A-Za-z0-9]{20,})(?![\w./-])", is_random),
    Rule("pass:", rf"(?i)(?:^ *|[,/] |user: \S+ )pass: ([a-z][\w-]*){_CLAUSE_ENDS}", is_no_predicate),
    Rule(
        "password ",
        rf"(?i)(?:(?:\b(?:as|user|username|connect) \S+,?(?: with| and)?(?: the)?|@\S+,) password"
        rf"|(?:set|changed?) (?:\S+ ){{1,3}}password to) (\w+){_CLAUSE_ENDS}",
        is_no_predicate,
    ),
    Rule(
        r" (?:is|as) (?:the|my|our) (?:\w+ )?password",
        rf"(?i)(?<!\S){_VALUE} (?:is|as) (?:the|my|our) (?:\w+ )?password\b",
        is_no_word,
    ),
    Rule(
        "(?:creds|credentials|login)(?::| is| are| [^ ]*[:/])",
        rf"(?i)\b(?:creds|credentials|login)(?::| is| are):? [\w.@-]+(?::| ?/ ?){_VALUE}",
        is_no_word,
    ),
    Rule(r"(?:pin|cv[vc])\b", r"(?<![A-Za-z])(?:PIN(?: code)?|(?i:cv[vc]|pin code))(?: is |: |[ =])(\d{3,8})\b"),
    Rule(
        "phrase|mnemonic",
        r"(?i)(?:(?:seed|recovery) phrase|mnemonic)(?: is|:|=) ?\"?((?:[a-z]{3,8} ?){12,24})",
        is_no_sentence,
    ),
)
_IN_COMMANDS = (
    Rule(
        "--[a-z_-]*(?:pass|pw|secret|token|credential|key)",
        rf"(?i)(?<![\w-])--(?:[a-z]+-){{0,3}}(?:pass|{_NAME}) +(?!-){_VALUE}",
        is_literal,
    ),
    _option("mysql|mariadb|7z", "-p"),
    _option("sshpass|mongo|twine|(?:docker|podman|az|oc|cf|registry) login", "-p ?"),
    _option("sqlcmd|unzip|zip", "-P "),
    _option("redis-cli", "-a "),
    _option("ldap", "-w "),
    _option("ssh-keygen", "-[NP] "),
    _option("keytool|jarsigner", r"-\w*(?:store|key)pass "),
    _option("htpasswd", r"-\w*b\w* \S+ \S+ "),
    _option("smbclient", r"-U ?[^\s%]+%"),
    _option("create secret", r"--from-literal[ =][\w.-]+="),
    _option("secret set", "(?:--body|-b)[ =]"),
    Rule("pass:", rf"-pass(?:in|out)? pass:{_VALUE}", is_literal),
    Rule("authtoken |securestring ", rf"(?:add-authtoken|ConvertTo-SecureString) (?!-){_VALUE}", is_literal),
    Rule("config(?:ure)? set ", rf"(?i)\bconfig(?:ure)? set \S{{0,200}}?{_NAME} +{_VALUE}", is_literal),
    Rule("echo ", rf"\becho (?:-n )?{_VALUE} *\| *(?:sudo -S|{_SAME_COMMAND}(?:--password-stdin|passwd))", is_literal),
)
_IN_ADDRESSES = (
    Rule(r"://\S*@", r"://[^\s/:@]*:(?!\d+/)([^\s/]{1,200}|[^\s@]{1,200})@", is_literal),
    Rule(r"://\S*@", r"https?://([\w-]{16,200})@", is_no_word),
    Rule("@tcp|@unix", r"\w:([^\s:]{1,200})@(?:tcp|unix)\(", is_literal),
    Rule("sqlplus|oracle:", r"(?:sqlplus |oracle:\w+:)\w+/([^\s@]{1,200})@", is_literal),
    Rule(
        "[?&](?:key|sig|code)=|signature=",
        r"(?i)[?&](?:key|sig|code|[\w-]{0,20}signature)=([\w%+/=.-]{16,})",
        is_no_word,
    ),
    Rule("hooks", r"(?:hooks\.slack\.com/(?:services|workflows)|discord(?:app)?\.com/api/webhooks)/([\w/-]{16,})"),
)
_BY_FORM = (
    # A key that was cut short or mistyped fails its provider's exact format.
    Rule(
        r"(?:sk|xox.|glpat|tskey|sq0...)-|(?:gh.|npm|hf|ntn|figd)_|aiza|ya29"
        r"|(?:live|test|key|secret|token|pat|sk)[_-][a-z0-9]{16}",
        r"(?<![\w/-])(?:sk-|xox[a-z]-|gh[posu]_|github_pat_|glpat-|npm_|hf_|AIza|ya29\.|tskey-|ntn_|figd_|sq0\w{3}-"
        r"|(?:[a-z]+[_-])?(?:live|test|key|secret|token|pat|sk)[_-](?=[A-Za-z0-9]{16}))"
        r"(?=[\w-]{0,80}?[A-Za-z0-9]{10})[\w-]{16,}",
        is_random,
    ),
    # Alone, and so no part of a path, an address, a checksum or an id with a prefix. AAAA begins a public key.
    Rule(r"[a-z0-9+/]{32}", r"(?<![\w./+:-])(?!AAAA|/)[A-Za-z0-9+/]{32,}+=*(?![\w-]|\.\w)", is_generated),
    Rule("a[ks]ia|age-secret", r"\b(?:A[KS]IA[A-Z0-9]{16}|AGE-SECRET-KEY-\w+)\b"),
    Rule("eyj", r"(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"),
    Rule(r"\$\w+\$", r"\$(?:[156y]|2[aby]|apr1|argon2i?d?)\$[\w$./+=,]{20,}"),
)
_PERSONAL = (
    # Issuers' prefixes keep out Unix times and compact dates, a tenth of which pass the check digit.
    Rule(
        _NUMBER_CUE,
        r"(?<![\w./-])(?:(?:4\d{3}|5[1-5]\d\d|2[2-7]\d\d|6[0245]\d\d|35\d\d)(?:[ -]?\d{4}){3}"
        r"|3[0467]\d\d[ -]?\d{6}[ -]?\d{4,5})(?![\w/-])",
        is_card,
    ),
    Rule(_NUMBER_CUE, r"(?<![\w./-])(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}(?![\w/-])"),
    Rule("insurance|nino", r"\b[A-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]\b"),
    Rule("passport", r"(?i)passport (?:number|no\.?)(?: is|:)? ([A-Z0-9]{6,9})\b", has_digit),
    Rule("ssn|social security", r"(?i)\b(?:ssn|social security)\D{0,20}(\d{3} ?\d\d ?\d{4})\b"),
    Rule(_NUMBER_CUE, r"\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){3,7}(?: ?[A-Z0-9]{1,3})?\b", is_iban),
)

SECRETS = _NAMED + _IN_SENTENCES + _IN_COMMANDS + _IN_ADDRESSES + _BY_FORM + _PERSONAL
CONTACTS = (
    Rule("@", r"(?<![\w.+/-])(?!git@)[\w.+-]{1,64}@(?:[A-Za-z0-9-]{1,63}\.){1,8}[A-Za-z]{2,}\b(?!:\S)"),
    Rule(_NUMBER_CUE, r"(?<![\w./:+-])(?:\+\d{1,3}(?:[ .-]?\(?\d\)?){7,12}|\(?\d{3}\)?[ .-]\d{3}[.-]\d{4})(?![\w/-])"),
)
