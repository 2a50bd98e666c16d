"""The public data sets: where each is published, and how it becomes its part of the data folder."""

from chatbot.training.published import dialogue, knowledge, passages, tables
from chatbot.training.published.forms import DataSet

DATA_SETS: dict[str, DataSet] = {
    "babi": passages.BABI,
    "squad": passages.SQUAD,
    "squadshifts": passages.SQUADSHIFTS,
    "fairytaleqa": passages.FAIRYTALEQA,
    "qamr": passages.QAMR,
    "qasrl": passages.QASRL,
    "gutenberg": passages.GUTENBERG,
    "ud-ewt": dialogue.UD_EWT,
    "clinc150": dialogue.CLINC150,
    "sgd": dialogue.SGD,
    "persona": dialogue.PERSONA,
    "locomo": dialogue.LOCOMO,
    "sq-wikidata-labels": knowledge.SQ_WIKIDATA,
    "sq-freebase-names": knowledge.SQ_FREEBASE,
    "kgconv-templates": knowledge.KGCONV,
    "pararel": knowledge.PARAREL,
    "metaqa": knowledge.METAQA,
    "fb15k237": knowledge.FB15K237,
    "conceptnet": knowledge.CONCEPTNET,
    "webquestions": knowledge.WEBQUESTIONS,
    "wikitablequestions": tables.WIKITABLEQUESTIONS,
}
