"""Slow and plain twins of the learner, which share no code with it, and small random worlds."""

import random
from itertools import combinations, product
from pathlib import Path

import clingo

from asp_norms import ANYONE, ME, Rule, Share

VALUES = {"place": ["bar", "gym", "home"], "day": ["weekday", "weekend"], "aspect": list("xyz")}

SHARE = """
conflict(O,P) :- subject(O,P2), in_si(P,S1), in_si(P2,S2), conflict_si(O,S1,S2).
share(O,P) :- person(P), object(O), not conflict(O,P).
"""


def random_post(rng, people, values):
    attributes = {}
    for name, choices in values.items():
        count = rng.choice([0, 1, 1, 2] if name == "aspect" else [0, 1, 1, 1, 1])
        attributes[name] = rng.sample(choices, count)
    return rng.sample(people, rng.choice([0, 1, 1, 1, 2])), attributes


def random_world(seed, people=9, groups=3, posts=8, values=VALUES):
    """Has noise, a partial map, absent and several values, and undecided people, by turns."""
    rng = random.Random(seed)
    names = [f"p{i}" for i in range(people)]
    true = {f"g{i}": rng.sample(names, rng.randint(1, people // 2)) for i in range(groups)}
    rules = [
        Rule(rng.choice([ME, *true]), rng.choice(list(true)), {name: rng.choice(values[name])})
        for name in rng.choices(list(values), k=groups + 1)
    ]
    noise, missing, undecided = (rng.choice([0, rate]) for rate in (0.2, 0.3, 0.2))
    history = []
    for _ in range(posts):
        subjects, attributes = random_post(rng, names, values)
        hidden = blocked(true, rules, subjects, attributes)
        hidden ^= {name for name in names if rng.random() < noise}
        asked = [name for name in names if rng.random() >= undecided]
        shared = [name for name in asked if name not in hidden]
        history.append(Share(subjects, attributes, shared, sorted(hidden.intersection(asked))))
    seen = {g: [p for p in members if rng.random() >= missing] for g, members in true.items()}
    return seen, history


def pairs(attributes):
    several = {k: v if isinstance(v, list) else [v] for k, v in attributes.items()}
    return {(name, value) for name, values in several.items() for value in values}


def blocked(groups, rules, subjects, attributes, people=()):
    """`people` are needed for "only" rules alone."""
    members, values = {ME: [ME], **groups}, pairs(attributes)
    barred, always, never = set(), set(), set()
    for rule in rules:
        is_about = rule.about == ANYONE or set(subjects or [ME]) & set(members[rule.about])
        if is_about and pairs(rule.when) <= values and not pairs(rule.unless) & values:
            barred.update(members.get(rule.hidden_from, ()))
            if rule.only_to:
                barred |= set(people).difference(*map(groups.get, rule.only_to))
            always.add(rule.always_to)
            never.add(rule.never_to)
    return (barred - always | never) - {None}


def objective(groups, history, rules, leak_cost=1, block_cost=1, condition_cost=0):
    cost = 0
    for share in history:
        kept = blocked(groups, rules, share.subjects, share.attributes)
        cost += leak_cost * len(set(share.hidden_from) - kept)
        cost += block_cost * len(kept.intersection(share.shared_with))
    size = sum(len(pairs(rule.when)) for rule in rules)
    return cost + condition_cost * size, size


def every_rule(groups, history, max_conditions=None):
    """All that apply to some post."""
    bodies = {
        body
        for share in history
        for length in range(1, 1 + (max_conditions or 9))
        for body in combinations(sorted(pairs(share.attributes)), length)
    }
    return [
        Rule(about, barred, {name: [v for n, v in body if n == name] for name, _ in body})
        for body, about, barred in product(sorted(bodies), [ME, *groups], groups)
    ]


def reach(groups, history, rule):
    seen = set().union(*(pairs(share.attributes) for share in history))
    amount = len({ME: [ME], **groups}[rule.about]) * len(groups[rule.hidden_from])
    for name, _ in pairs(rule.when):
        amount /= sum(other == name for other, _ in seen)
    return amount


def brute_force(groups, history, max_conditions=None, leak_cost=1, block_cost=1, condition_cost=0):
    """(cost, size, reach) of the best set of rules, through every set of decisions they block."""
    decisions = [(s, p) for s in history for p in (*s.hidden_from, *s.shared_with)]
    best = {frozenset(): (0, 0.0)}
    for rule in every_rule(groups, history, max_conditions):
        own = {
            number
            for number, (share, person) in enumerate(decisions)
            if person in blocked(groups, [rule], share.subjects, share.attributes)
        }
        length, width = len(pairs(rule.when)), reach(groups, history, rule)
        for kept, (size, narrowness) in list(best.items()):
            joined = size + length, narrowness - width
            best[kept | own] = min(best.get(kept | own, joined), joined)

    def cost(kept):
        return sum(
            leak_cost * (n not in kept) if person in share.hidden_from else block_cost * (n in kept)
            for n, (share, person) in enumerate(decisions)
        )

    errors, size, narrowness = min(
        (cost(kept) + condition_cost * rest[0], *rest) for kept, rest in best.items()
    )
    return errors, size, -narrowness


def aspal(groups, history, max_conditions=None, leak_cost=1, block_cost=1, condition_cost=0):
    """(cost, size) by the literal meta-level program: a choice for every rule of the bias."""
    lines = [SHARE, "in_si(me,me).", ":~ . [0@2] :~ . [0@1]"]
    lines += [f"in_si({p},{g})." for g, members in groups.items() for p in members]
    for o, share in enumerate(history):
        lines += [f"object({o}).", *(f"subject({o},{s})." for s in share.subjects or ["me"])]
        lines += [f"{name}({o},{value})." for name, value in pairs(share.attributes)]
        for p in share.shared_with:
            lines.append(f"person({p}). :~ not share({o},{p}). [{block_cost}@2,{o},{p}]")
        for p in share.hidden_from:
            lines.append(f"person({p}). :~ share({o},{p}). [{leak_cost}@2,{o},{p}]")
    for n, rule in enumerate(every_rule(groups, history, max_conditions)):
        body = [f"{name}(O,{value})" for name, value in pairs(rule.when)]
        head = f"conflict_si(O,{rule.hidden_from},{'me' if rule.about == ME else rule.about})"
        lines.append(f"{{rule({n})}}. {head} :- rule({n}), {', '.join(body)}.")
        lines.append(f":~ rule({n}). [{len(body)}@1,{n}]")
        lines.append(f":~ rule({n}). [{condition_cost * len(body)}@2,{n}]")
    control = clingo.Control(["--opt-strategy=usc", "--warn=none"])
    control.add("\n".join(lines))
    control.ground()
    with control.solve(yield_=True) as models:
        return tuple([model.cost for model in models][-1])


def only_rules_optimum(groups, history, price, unions=None, unless=0):
    """(cost, size) by only_rules.lp. `unless` is the most conditions in an "unless" rule."""
    seen = sorted(set().union(*(pairs(share.attributes) for share in history)))
    posts = [pairs(share.attributes) for share in history]
    bodies = {b for post in posts for n in (1, 2, 3) for b in combinations(sorted(post), n)}
    tests = [(body, [set(body) <= post for post in posts]) for body in sorted(bodies)]
    for body in (body for n in range(1, unless + 1) for body in combinations(seen, n)):
        tests.append((body, [post.isdisjoint(body) for post in posts]))
    facts = [f"price({price}).", "in_si(me,me).", "" if unions is None else "restricted."]
    facts += [f"union({u},{g})." for u, union in enumerate(unions or ()) for g in union]
    facts += [f"group({g})." for g in groups]
    facts += [f"in_si({p},{g})." for g, members in groups.items() for p in members]
    for number, (body, holds) in enumerate(tests):
        facts.append(f"body({number},{len(body)}).")
        facts += [f"holds({number},{o})." for o, does in enumerate(holds) if does]
    for o, share in enumerate(history):
        facts += [f"subject({o},{s})." for s in share.subjects or ["me"]]
        facts += [f"person({p}). shared({o},{p})." for p in share.shared_with]
        facts += [f"person({p}). hidden({o},{p})." for p in share.hidden_from]
    control = clingo.Control(["--opt-strategy=usc", "--warn=none"])
    control.add(Path(__file__).with_name("only_rules.lp").read_text("utf-8") + "".join(facts))
    control.ground()
    with control.solve(yield_=True) as models:
        return tuple([model.cost for model in models][-1])


def conflicts_in_clingo(program, subjects, attributes):
    """Whom an exported program keeps from one object."""
    facts = ["object(o).", *(f"subject(o,{clingo.String(s)})." for s in subjects)]
    facts += [] if subjects else ["subject(o,me)."]
    for name, value in pairs(attributes):
        facts.append(f"attribute(o,{clingo.String(name)},{clingo.String(value)}).")
    control = clingo.Control(["0", "--warn=none"])
    control.add(program + "\n".join(facts))
    control.ground()
    with control.solve(yield_=True) as models:
        [atoms] = [model.symbols(atoms=True) for model in models]
    return {atom.arguments[1].string for atom in atoms if atom.match("conflict", 2)}
