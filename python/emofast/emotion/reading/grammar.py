"""How words act on their neighbours, as a state machine that a model carries with it."""

from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from emofast._kernels.arrays import Machine
from emofast.emotion.model_file import ModelPart, StoredBytes, StoredFloats, StoredIds

State = TypeVar("State", bound=Hashable)

# The two roles that every grammar has.
WORD = 0
UNFINISHED_PHRASE = 1  # "got the", on the way to "got the job"

_MOST_STATES = 1 << 14  # stops the tabulation of rules whose states never end
_MOST_WEIGHT = 100  # keeps the sums of any text finite


class Move(NamedTuple, Generic[State]):
    """What a word does in a state.

    Attributes
    ----------
    state
        The next one.
    weight : float
        The word's own. Below 0 it is denied, and at 0 it is no word.
    turn : float
        Multiplies the weights before it, back to a fence. Below 0, it reverses the last few words.
    """

    state: State
    weight: float = 1.0
    turn: float = 1.0


@dataclass(frozen=True, eq=False)
class Grammar(ModelPart):
    """The three fields of `Move`, with a row per state and a column per role.

    Each sentence starts in state 0.

    Attributes
    ----------
    fences : ndarray, one per role
        Whether turns stop at it.
    content : ndarray, one per role
        Whether its words have a meaning of their own, which a fit may learn.
    """

    states: StoredIds
    weights: StoredFloats
    turns: StoredFloats
    fences: StoredBytes
    content: StoredBytes

    @classmethod
    def compile(
        cls,
        step: Callable[[State, int], Move[State]],
        start: State,
        n_roles: int,
        fences: Collection[int] = (),
        content: Collection[int] = (WORD,),
    ) -> "Grammar":
        """Tabulate `step` for every state that it can reach."""
        states, number, moves = [start], {start: 0}, []
        for state in states:
            for role in range(n_roles):
                move = Move(state, 0.0) if role == UNFINISHED_PHRASE else step(state, role)
                if number.setdefault(move.state, len(states)) == len(states):
                    states.append(move.state)
                moves.append((number[move.state], move.weight, move.turn))
            if len(states) > _MOST_STATES:
                raise ValueError("the grammar has too many states")
        following, weights, turns = np.array(moves).T.reshape(3, -1, n_roles)
        flags = (np.isin(np.arange(n_roles), list(roles)) for roles in (fences, content))
        return cls(following.astype(np.int32), weights, turns, *flags)

    @classmethod
    def plain(cls) -> "Grammar":
        """Every word weighs 1."""
        return cls.compile(lambda state, _: Move(state), None, UNFINISHED_PHRASE + 1)

    @cached_property
    def machine(self) -> Machine:
        """A state is the place of its first move, which spares the kernels a multiplication."""
        return Machine(
            self.states * np.int32(len(self.fences)), self.weights, self.turns, self.fences
        )

    def is_sound(self) -> bool:
        n_states, n_roles = self.states.shape
        # A positive turn that is no fence could be applied without end.
        repeats = (self.turns >= 0) & (self.turns != 1) & (self.fences == 0)
        return bool(
            self.weights.shape == self.turns.shape == self.states.shape
            and self.fences.shape == self.content.shape == (n_roles,)
            and n_roles > UNFINISHED_PHRASE
            and 0 <= self.states.min() <= self.states.max() < n_states
            and max(abs(self.weights).max(), abs(self.turns).max()) <= _MOST_WEIGHT
            and not repeats.any()
        )
