"""`dar knowledge`, `dar fit-matrix` and `dar words`."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dar_core.commands.options import Checkpoint, Classes, Device, Layout, Matrix, Overwrite, model_files, vocabulary_of
from dar_core.errors import InputError
from dar_core.outputs import Outputs

Address = Annotated[str, Option(help="An OpenAI-compatible address. Default: $OPENAI_BASE_URL, or OpenAI.")]
Cache = Annotated[Path | None, Option(help="Where answers are kept. Default: ~/.cache/dar-explorer/answers.")]


def knowledge(
    out: Annotated[Path, Option(help="The matrix to write, as .json, .csv or .tsv.")],
    model: Annotated[str, Option(help="The model to ask.")] = "",
    address: Address = "",
    classes: Classes = "gibson",
    chain_of_thought: bool = True,
    positive: Annotated[bool, Option(help="Ask what is likely.")] = True,
    negative: Annotated[bool, Option(help="Ask what is unlikely.")] = True,
    semantic: Annotated[bool, Option(help="Ask what is used together.")] = True,
    spatial: Annotated[bool, Option(help="Ask what stands together.")] = True,
    repeats: Annotated[int, Option(help="How many times each question is asked.")] = 3,
    cache: Cache = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only count the requests.")] = False,
    count_homes: Annotated[
        int, Option(min=0, help="Ask no model: count the matrix from this many generated homes.")
    ] = 0,
    overwrite: Overwrite = False,
) -> None:
    """Extract a knowledge matrix from a language model. The key comes from OPENAI_API_KEY. Run it again to resume."""
    import numpy as np
    from rich.progress import track

    from dar_core.homes.generator import generate_home
    from dar_core.knowledge.counting import count_matrix
    from dar_core.knowledge.extraction import Extraction
    from dar_core.knowledge.llm import Llm
    from dar_core.knowledge.matrix import KnowledgeMatrix
    from dar_core.knowledge.questions import Questionnaire
    from dar_core.maps.vocabulary import Vocabulary

    if count_homes and (model or address or dry_run):
        raise InputError("--count-homes asks no model, so it takes no --model, --address or --dry-run.")
    outputs = Outputs("knowledge --count-homes" if count_homes else f"knowledge --model {model}", (), overwrite)
    outputs.claim(out, ".json", ".csv", ".tsv")
    vocabulary = Vocabulary.parse(classes or "gibson")
    if count_homes:
        homes = (
            generate_home(np.random.default_rng([0, index]), vocabulary=vocabulary)
            for index in track(range(count_homes), "Counting")
        )
        matrix = count_matrix(homes, f"Counted from {count_homes} generated homes.")
    else:
        switches = {"positive": positive, "negative": negative, "semantic": semantic, "spatial": spatial}
        questionnaire = Questionnaire.switched(vocabulary.objects, chain_of_thought, switches, repeats)
        extraction = Extraction(questionnaire, llm := Llm.at(model, address), cache)
        total, left = len(questionnaire.questions), len(extraction.unanswered)
        print(f"{left} requests to {llm.address}; {total - left} answers are already kept.", flush=True)
        if dry_run:
            return
        for record in track(extraction.run(), "Asking", left + 1):
            if isinstance(record, KnowledgeMatrix):
                matrix = record
    with outputs.writing(out) as draft:
        matrix.save(draft)
    print(f"Wrote {out}.")


def fit_matrix(
    homes: Annotated[list[Path], Argument(help="Whole maps with labelled objects, or folders of them.")],
    out: Annotated[Path, Option(help="The matrix to write, as .json, .csv or .tsv.")],
    matrix: Annotated[Path | None, Option(help="The matrix to start from. Default: the shipped one.")] = None,
    settings: Annotated[
        str, Option(help="Whose rule to fit it for, as in default, paper or default:fall_off_m=2.")
    ] = "default",
    layout: Layout = None,
    overwrite: Overwrite = False,
    checkpoint: Checkpoint = None,
    device: Device = None,
) -> None:
    """Fit a knowledge matrix to your own maps, and say how much it helps on those left out of the fit."""
    from rich.progress import track

    from dar_core.evaluation import fitting
    from dar_core.evaluation.benchmarks.model import Model
    from dar_core.evaluation.measures.network_odds import expecting
    from dar_core.maps.map_file import map_files
    from dar_core.reasoning.settings import Settings

    model, rule = Model.of(checkpoint, matrix, device, [], layout), Settings.named(settings).rule
    listed = ((file, path.is_dir()) for path in homes for file in (map_files(path) if path.is_dir() else [path]))
    files = [file for path, found in listed if not ((file := model.file(path)).is_partly_seen and found)]
    reads = [*model_files(checkpoint, matrix), *(source for file in files for source in file.sources)]
    (outputs := Outputs("fit-matrix", reads, overwrite)).claim(out, ".json", ".csv", ".tsv")
    whole, reasoner = [file.floor(name).as_whole() for file in files for name in file.floors], model.reasoner()
    total, walks = fitting.walks_through(whole, rule, expecting(reasoner, rule.zone_m))
    fit = fitting.fit_matrix(list(track(walks, "Walking", total)), reasoner.matrix, rule)
    with outputs.writing(out) as draft:
        fit.matrix.save(draft)
    print(f"{fit.text}\nWrote {out}.")


def words(
    texts: Annotated[
        list[str] | None, Argument(help="Words to look up. With none, all known names are listed.")
    ] = None,
    model: Annotated[str, Option(help="The model to ask about unknown words. Default: $DAR_LLM_MODEL, or none.")] = "",
    address: Address = "",
    again: Annotated[bool, Option("--again", help="Ask the model about known words too.")] = False,
    out: Annotated[Path | None, Option(help="Write the matrix with these words as its own.")] = None,
    matrix: Matrix = None,
    cache: Cache = None,
    overwrite: Overwrite = False,
    checkpoint: Checkpoint = None,
) -> None:
    """Show which classes a word is or stands near, and ask a language model about those that have no row."""
    from dar_core.knowledge.defaults import default_matrix
    from dar_core.knowledge.lexicon import MODEL_VARIABLE, Lexicon
    from dar_core.knowledge.matrix import KnowledgeMatrix
    from dar_core.knowledge.words import bare, checked_word

    outputs, vocabulary = Outputs("words", model_files(checkpoint, matrix), overwrite), vocabulary_of(checkpoint)
    if out:
        outputs.claim(out, ".json", ".csv", ".tsv")
    start = KnowledgeMatrix.load(matrix) if matrix else default_matrix(vocabulary, checkpoint or Path())
    start, adviser = start.in_terms_of(vocabulary), None
    if (model := model or os.environ.get(MODEL_VARIABLE, "")) or address or again or cache:
        from dar_core.knowledge.extraction import Answers
        from dar_core.knowledge.llm import Llm

        adviser = Answers(Llm.at(model, address), cache).word
    lexicon, found = Lexicon(vocabulary, start.words, adviser), []
    if not texts:
        print("\n".join(name if name == of else f"{name}: {of}" for name, of in sorted(lexicon.names.items())))
    for text in texts or ():
        if (
            word := adviser(checked_word(bare(text)), vocabulary.objects) if adviser and again else lexicon.word(text)
        ) is None:
            raise InputError(f"{model} knows of no {bare(text)!r} in a home.")
        found.append(word := replace(word, name=(lexicon.find(text) or word).name))
        print(word, flush=True)
    if out:
        with outputs.writing(out) as draft:
            start.with_words(*(word for word in found if not vocabulary.find(word.name))).save(draft)
        print(f"Wrote {out}.")
