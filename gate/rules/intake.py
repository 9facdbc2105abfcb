"""From what raters sent to the ratings that count."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime

from gate.config import AnswerError
from gate.config.questions import PREFERENCES, SKIP
from gate.model import Issued, Rating, Round, SetAside, Submission
from gate.model.ratings import MAX_NOTE
from gate.rules.identity import is_flipped

Voice = tuple[str, str, int, bool]
"""One rating counts for each: key, rater, attempt, and whether it is a second look."""


class _Refused(Exception):
    pass


def voice(rating: Rating) -> Voice:
    return rating.key, rating.rater, rating.attempt, rating.second_look


def admit(
    round: Round, submissions: Iterable[Submission], now: datetime
) -> tuple[list[Rating], list[SetAside]]:
    """The round's ratings with the submissions merged in, and the submissions that do not count.

    A stored rating outlives its row. Until it is final, an edit replaces it.
    """
    intake = _Intake(round, now)
    for submission in submissions:
        intake.take(submission)
    return intake.merged(), sorted(intake.set_aside, key=lambda entry: entry.place)


class _Intake:
    def __init__(self, round: Round, now: datetime) -> None:
        self.round, self.now = round, now
        self.names = {name.casefold(): name for name in round.raters}
        self.probes = {probe.key for probe in round.draw.probes}
        self.stored = {voice(rating): rating for rating in round.ratings}
        self.sent: dict[Voice, list[tuple[Rating, Submission]]] = defaultdict(list)
        self.set_aside: list[SetAside] = []

    def take(self, submission: Submission) -> None:
        task = submission.task.strip().lower()
        issued = self.round.issued.get(task)
        if issued is None and submission.is_stray:
            return
        claimed = submission.rater or (issued.rater if issued else None)
        rater = self.names.get((claimed or "").casefold())
        try:
            if submission.problem:
                raise _Refused(submission.problem)
            if issued is None:
                raise _Refused(
                    f"{task[:40]!r} is not a task of this round; restore its id, or put it back "
                    "with the round that it came from"
                )
            if rater is None:
                raise _Refused(f"{claimed} is not one of this round's raters")
            if issued.rater and issued.rater.casefold() != rater.casefold():
                raise _Refused(f"the task is {issued.rater}'s; answer only your own")
            rating = self._rating(submission, task, issued, rater)
        except _Refused as refusal:
            self.set_aside.append(SetAside(submission.place, rater or claimed, str(refusal), task))
        else:
            self.sent[voice(rating)].append((rating, submission))

    def merged(self) -> list[Rating]:
        for who, sent in self.sent.items():
            sent.sort(key=lambda pair: _stricter_first(*pair))
            stored = self.stored.get(who)
            if stored and stored.final:
                sent.sort(key=lambda pair: not _says_the_same(pair[0], stored))
                if not _says_the_same(sent[0][0], stored):
                    self._refuse(*sent[0], "it is too late to change this; the first answer stands")
            else:
                self.stored[who] = replace(sent[0][0], at=(stored or sent[0][0]).at)
            for rating, submission in sent[1:]:
                self._refuse(
                    rating, submission, f"a second vote beside {sent[0][1].place}; keep one"
                )
        return list(self.stored.values())

    def _refuse(self, rating: Rating, submission: Submission, reason: str) -> None:
        self.set_aside.append(SetAside(submission.place, rating.rater, reason, rating.task))

    def _rating(self, submission: Submission, task: str, issued: Issued, rater: str) -> Rating:
        rating = Rating(
            issued.key,
            rater,
            task,
            submission.at or self.now,
            vote=None,
            note=submission.note.strip()[:MAX_NOTE],
            seconds=submission.seconds,
            unclear=submission.unclear,
            second_look=issued.second_look,
            attempt=issued.attempt,
            final=submission.final or issued.key in self.probes,
        )
        typed = submission.answers
        if submission.skipped or any(text.strip().lower() == SKIP for text in typed.values()):
            return rating
        rubric = self.round.config.rubric
        try:
            rating.answers = rubric.read(typed)
        except AnswerError as error:
            self._withdraw(voice(rating))
            raise _Refused(str(error)) from None
        rating.vote = rubric.vote(rating.answers)
        if rubric.comparison:
            rating.flipped = is_flipped(self.round.draw.seed, issued.key, issued.rater)
            rating.vote = 1 - rating.vote if rating.flipped else rating.vote
            rating.answers[rubric.comparison.id] = PREFERENCES[int(2 * rating.vote)]
        return rating

    def _withdraw(self, who: Voice) -> None:
        """Someone who edits a pass into something unreadable no longer says pass."""
        stored = self.stored.get(who)
        if stored and stored.vote and not stored.final:
            del self.stored[who]


def _says_the_same(one: Rating, other: Rating) -> bool:
    return one.answers == other.answers


def _stricter_first(rating: Rating, submission: Submission) -> tuple[object, ...]:
    """Of two votes the stricter counts, so that sorting a sheet cannot change a verdict."""
    place = submission.place
    return rating.vote is None, rating.vote, rating.at, len(place), place
