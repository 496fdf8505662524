"""Give a task to the language model that you configured, and review what it proposes.

  advice                 propose constraints for the lines that the compiler left as advice
  session [ID]           draw facts, lessons and causal links from a session
  contradictions         judge the suspected contradictions
  branches               name branches of the memory tree
  check TEXT             check an answer against the facts whose ids it cites, or those of --fact
  formalize WORLD TEXT   turn English into operators, rules and a goal
  causes WORLD           propose rules for the steps that were predicted wrongly
  image WORLD FILE       read a picture into entities and relations
  solve WORLD TEXT       plan for a goal in English, and explain the plan
  drafts, adopt ID, discard ID
  status                 the tokens used, and the audit of requests
  submit                 for agents: an answer to one of the MCP prompts, as JSON on standard input

The exit code is 1 if all of the answer was refused, a claim is not supported, or there is no plan.
"""

import os
import sys
from argparse import ArgumentParser, Namespace
from typing import get_args

import msgspec

from worldmodel.cli.output import add_json, moment, say, show
from worldmodel.errors import UserError
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages import models as m

GROUP = "Learning"

_OPERANDS = {
    "session": "[ID]",
    "check": "TEXT",
    "formalize": "WORLD TEXT",
    "causes": "WORLD",
    "image": "WORLD FILE",
    "solve": "WORLD TEXT",
    "adopt": "ID",
    "discard": "ID",
}


def arguments(parser: ArgumentParser) -> None:
    actions = (*get_args(m.TaskName), "drafts", "adopt", "discard", "status", "submit")
    parser.add_argument("action", nargs="?", default="status", choices=actions, metavar="ACTION")
    parser.add_argument("operands", nargs="*")
    parser.add_argument("--fact", action="append", default=[], metavar="ID", help="a fact that the answer rests on")
    add_json(parser)


def _operands(args: Namespace) -> dict[str, str]:
    usage, words = _OPERANDS.get(args.action, ""), args.operands
    names = usage.split()
    if "TEXT" in names and len(words) > len(names):
        words = [*words[: len(names) - 1], " ".join(words[len(names) - 1 :])]
    if len(words) != len(names) and (words or "[" not in usage):
        raise UserError(f"Usage: worldmodel model {args.action} {usage}")
    return dict(zip(names, words, strict=False))


def run(args: Namespace) -> int:
    given = _operands(args)
    with Client(agent="agent" if args.action == "submit" else "") as client:
        if args.action == "status":
            show(args, client.call(m.GetModelStatus()), _status)
        elif args.action == "drafts":
            show(args, client.call(m.ListDrafts()), lambda found: _findings(m.Findings(drafts=found.drafts)))
        elif args.action in ("adopt", "discard"):
            show(args, client.call(m.ReviewDraft(given["ID"], args.action == "adopt")), lambda done: say(done.message))
        else:
            found = client.call(_submitted() if args.action == "submit" else _request(args, given))
            show(args, found, _findings)
            return _has_failed(found)
    return 0


def _request(args: Namespace, given: dict[str, str]) -> m.AskModel:
    subject = m.Subject(given.get("TEXT", ""), given.get("WORLD", ""), given.get("[ID]", ""), tuple(args.fact))
    return m.AskModel(args.action, subject, os.path.abspath(given["FILE"]) if "FILE" in given else "")


def _submitted() -> m.SubmitAnswer:
    try:
        return msgspec.json.decode(sys.stdin.buffer.read().decode("utf-8-sig"), type=m.SubmitAnswer)
    except ValueError as error:
        raise UserError(f"Standard input is not an answer: {error}") from error


def _has_failed(found: m.Findings) -> bool:
    if found.solution:
        return found.solution.plan.status != "solved"
    if found.claims:
        return bool(found.objections) or any(claim.verdict != "supported" for claim in found.claims)
    return bool(found.objections) and found == m.Findings(objections=found.objections)


def _status(status: m.ModelStatus) -> None:
    say(f"{status.model} ({status.provider})" if status.provider and status.model else "No model is configured.")
    say(f"{status.tokens_used:,} of {status.daily_tokens:,} tokens used in the last 24 hours")
    for call in status.calls:
        say(("dim", moment(call.at)), f"{call.task:<14} {call.prompt_hash[:16]} {call.tokens:>7,}", call.outcome)


def _draft(draft: m.ModelDraft) -> None:
    match draft.change:
        case m.WorldAddition(world, definition):
            say(draft.id, f"add to the world {world}:", msgspec.json.format(msgspec.json.encode(definition)).decode())
        case m.Branch(name, facts):
            say(draft.id, f"put under {name}:", *facts)
        case m.Judgement((first, second), verdict, reason):
            say(draft.id, f"of {first} and {second}, {verdict.replace('_', ' ')}:", reason)


def _solution(solution: m.Solution) -> None:
    say(("bold", "Goal:"), "; ".join(solution.goal))
    say(("bold", f"{solution.plan.status.capitalize()}."), *filter(None, [solution.plan.reason]))
    for place, step in enumerate(solution.plan.steps, 1):
        say(f"{place:>3}.", step)
    for veto in solution.plan.vetoes:
        say(("yellow", str(veto)))
    if solution.explanation:
        say(("dim", "In the model's words:"), solution.explanation)


def _findings(found: m.Findings) -> None:
    for proposal in found.proposals:
        say(proposal.id, proposal.text, ("dim", f"(stops {proposal.how})"))
    for candidate in found.candidates:
        say(candidate.id, candidate.text)
    for draft in found.drafts:
        _draft(draft)
    for claim in found.claims:
        say(("green" if claim.verdict == "supported" else "red", f"{claim.verdict:<12}"), claim.claim, claim.fact)
    if found.solution:
        _solution(found.solution)
    for objection in found.objections:
        say(("red", "Refused:"), objection)
    reviews = {"proposals accept CODE": found.proposals, "accept ID": found.candidates, "model adopt ID": found.drafts}
    for command in filter(reviews.get, reviews):
        say(f"Each waits for `worldmodel {command}`.")
    if found == m.Findings():
        say("Nothing is proposed.")
