import pytest

from tests.support.content import stops

CASES = [
    ("requests", "py", "import os, requests as r", "import requests_mock\nfrom fastapi.requests import A"),
    ("requests", "py", "from requests.auth import A", "from .requests import A  # import requests"),
    ("unittest.mock", "py", "from unittest import (\n  case,\n  mock,\n)", "from unittest import case"),
    ("lodash", "ts", "import a from 'lodash/get'", "import a from 'lodash-es'"),
    ("lodash", "js", 'const a = require("lodash")', "Array.from('lodash')"),
    ("node:fs", "ts", "await import('fs')", "import a from './fs'"),
    ("@mui/*", "tsx", "export { A } from '@mui/material'", "import a from '@muix/a'"),
    ("log", "go", 'import (\n\t"fmt"\n\tl "log"\n)', 'import "log/slog"\nfunc a() string {\n\treturn "log"\n}'),
    ("logrus", "go", 'import "github.com/sirupsen/logrus"', 'import "fmt"'),
    ("async-std", "rs", "async_std::task::spawn(a)", "crate::async_std::a()"),
    ("lombok", "java", "import static lombok.A.b;", "import a.lombok.B;"),
    ("Newtonsoft.Json", "cs", "using Newtonsoft.Json.Linq;", "using System.Text.Json;"),
    ("UIKit", "swift", "import UIKit", "import SwiftUI"),
    ("open-uri", "rb", "require 'open-uri'", "require 'uri'"),
    ("provider", "dart", "import 'package:provider/provider.dart';", "import 'package:a/provider.dart';"),
    ("boost", "cpp", "#include <boost/any.hpp>", "#include <booster.h>"),
    ("App\\Legacy", "php", "<?php use App\\Legacy\\A;", "<?php use App\\Modern\\A;"),
    ("src/adapters/", "py", "from shop.adapters.db import a", "from shop.domain import adapters_a"),
    ("adapters/", "py", "from .. import adapters", "adapters = 1"),
    ("adapters/", "ts", "import a from '../adapters/db'", "import a from '../myadapters/db'"),
    ("adapters/", "rs", "use crate::adapters::Db;", "use crate::domain::Db;"),
]


@pytest.mark.parametrize(("module", "name", "guilty", "innocent"), CASES)
def test_an_import_is_told_from_its_lookalikes(module, name, guilty, innocent):
    assert stops(module, name, guilty, form="import")
    assert not stops(module, name, innocent, form="import")


def test_a_layer_limit_holds_in_its_layer_only():
    limit = {"form": "import", "paths": ("domain/",)}
    assert stops("web", "src/domain/a.py", "from shop.web import a", **limit)
    assert not stops("web", "src/cli/a.py", "from shop.web import a", **limit)
