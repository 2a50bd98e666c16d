"""Facts, answers and replies as JSON objects, the same for every front and for exports."""

from chatbot.answering.proposal import Support
from chatbot.results import Answer, Fact, Precedent, Reply, Request

Json = dict[str, object]


def fact_json(fact: Fact) -> Json:
    return {"id": fact.id, "text": fact.text, **_details(fact)}


def support_json(support: Support) -> Json:
    return {
        "id": int(support.id),
        "text": support.text,
        "score": round(float(support.score), 4),
        "source": support.source,
        "pack": support.pack,
        "superseded": support.superseded,
        **_details(support),
    }


def _details(fact: Fact | Support) -> Json:
    told = fact.told and fact.told.isoformat()
    return {"told": told, "origin": fact.origin, "line": fact.line, "context": list(fact.context)}


def reply_json(reply: Reply, explain: bool = True) -> Json:
    return {
        "stored": [fact_json(fact) for fact in reply.stored],
        "answers": [answer_json(answer, explain) for answer in reply.answers],
        "requests": [_request_json(request) for request in reply.requests],
        "reminders": list(reply.reminders),
        "small_talk": [line.text for line in reply.unstored if line.kind == "small talk"],
        "remark": reply.remark,
    }


def _request_json(request: Request) -> Json:
    return {
        "action": request.action,
        "text": request.text,
        "prompt": request.prompt,
        "facts": [fact_json(fact) for fact in request.facts],
        "choices": list(request.choices),
    }


def precedent_json(precedent: Precedent) -> Json:
    return {"id": precedent.fact.id, "relation": precedent.relation, "earlier": fact_json(precedent.earlier)}


def answer_json(answer: Answer, explain: bool = True) -> Json:
    fields: Json = {
        "question": answer.question,
        "answer": answer.answer,
        "phrase": answer.phrase,
        "source": answer.source,
        "confidence": round(answer.confidence, 4),
        "told": answer.told and answer.told.isoformat(),
        "working": answer.working,
        "doubtful": answer.doubtful,
        "supports": [support_json(support) for support in answer.supports],
        "nearest": [support_json(fact) for fact in answer.nearest] if answer.answer is None else [],
    }
    return fields | {"explanation": _explanation_json(answer)} if explain else fields


def _explanation_json(answer: Answer) -> Json:
    proposals = [
        {
            "source": proposal.source,
            "answer": proposal.answer,
            "confidence": round(float(proposal.confidence), 4),
            "hops": [
                [support_json(fact) | {"chosen": hop.chose(fact)} for fact in hop.candidates]
                for hop in proposal.hops
            ],
        }
        for proposal in answer.proposals
    ]
    nearest = [support_json(fact) for fact in answer.nearest]
    return {"reason": answer.reason, "proposals": proposals, "nearest": nearest}
