import json

from torch_conform.known import known_list

RULES = [{"kind": "^stride$", "needs": "strided", "fault": "subject", "reason": "why"}]


def finding(op, kind):
    pair = {"subject": "torch-meta", "reference": "torch-cpu"}
    return pair | {"op": op, "kind": kind, "symptom": "seen", "needs": ["strided"]}


def test_entries_name_only_what_was_seen_and_explained():
    findings = [finding("a::b.c", "stride"), finding("a::a.c", "stride"), finding("a::b.c", "size")]
    summary = {"versions": {"torch": "2.14.1+cpu"}, "findings": findings}
    text, unexplained = known_list(RULES, [summary])
    made = json.loads(text)
    assert made["torch"] == "2.14.1"
    verdict = {"op": ["a::a.c", "a::b.c"], "fault": "torch-meta", "reason": "why"}
    assert made["entries"] == [findings[0] | verdict]
    assert unexplained == [findings[2]]

    later = summary | {"findings": [finding("a::c.c", "stride")]}
    (entry,) = json.loads(known_list(RULES, [later], made["entries"])[0])["entries"]
    assert entry["op"] == ["a::a.c", "a::b.c", "a::c.c"]
