"""A pandas column of itemsets that reads as tuples of names but stores one integer a row.

Tuples can be compared, sorted, grouped and merged on. They are made only when someone looks, so a
million rules cost no Python objects.
"""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.extensions import ExtensionArray, ExtensionDtype, register_extension_dtype, take
from pandas.api.indexers import check_array_indexer

from arm_dash.arrays import Bools, Ints
from arm_dash.baskets import Baskets
from arm_dash.mining.itemsets import Itemsets

_NAME_LISTS = pa.list_(pa.string())


def named_itemsets(baskets: Baskets, itemsets: Itemsets) -> pa.Array:
    """Every itemset as a list of names, sharing the itemsets' own memory."""
    names = pa.DictionaryArray.from_arrays(itemsets.items, baskets.item_array, safe=False)
    return pa.ListArray.from_arrays(itemsets.starts, names)


@register_extension_dtype
class ItemListsDtype(ExtensionDtype):
    name = "items"
    type = tuple

    def __str__(self) -> str:
        """Parquet and Feather files record this, and plain pandas must understand it."""
        return "object"

    @classmethod
    def construct_array_type(cls) -> Any:
        return ItemLists

    def _get_common_dtype(self, dtypes: Sequence[Any]) -> Any:
        return self if all(dtype == self for dtype in dtypes) else None


class ItemLists(ExtensionArray):
    """Row i is the list `lists[rows[i]]`, or missing where that is -1."""

    def __init__(self, lists: pa.Array, rows: Ints) -> None:
        self._lists, self._rows = lists, rows

    def distinct(self) -> tuple[pa.Array, pa.Array]:
        """The lists in use as Arrow lists of text, and each row's position among them."""
        encoded = pa.array(self._rows, mask=self.isna()).dictionary_encode()
        return self._lists.take(encoded.dictionary).cast(_NAME_LISTS), encoded.indices

    def joined(self, separator: str) -> pa.Array:
        """Each row's names as one text."""
        import pyarrow.compute as pc

        lists, positions = self.distinct()
        return pc.binary_join(lists, separator).cast(pa.large_string()).take(positions)

    # The rest is what pandas asks of an extension array.

    @classmethod
    def _from_sequence(cls, scalars: Any, *, dtype: Any = None, copy: bool = False) -> Self:
        values = [None if np.isscalar(value) and pd.isna(value) else value for value in scalars]
        if not all(value is None or isinstance(value, tuple | list) for value in values):
            raise TypeError("An element of this column is a tuple of product names.")
        rows = np.where([value is None for value in values], -1, np.arange(len(values)))
        return cls(pa.array(values, _NAME_LISTS), rows)

    @classmethod
    def _from_factorized(cls, values: Any, original: Any) -> Self:
        return cls._from_sequence(values)

    @classmethod
    def _concat_same_type(cls, to_concat: Sequence[Self]) -> Self:
        lists = pa.concat_arrays([part.__arrow_array__() for part in to_concat])
        missing = np.concatenate([part.isna() for part in to_concat])
        return cls(lists, np.where(missing, -1, np.arange(len(lists))))

    @property
    def dtype(self) -> ItemListsDtype:
        return ItemListsDtype()

    @property
    def nbytes(self) -> int:
        return self._rows.nbytes + int(self._lists.nbytes)

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, key: Any) -> Any:
        if pd.api.types.is_integer(key):
            row = int(self._rows[key])
            return np.nan if row < 0 else tuple(self._lists[row].as_py())
        key = key[-1] if isinstance(key, tuple) and key[0] is Ellipsis else key
        return type(self)(self._lists, self._rows[check_array_indexer(self, key)])

    def __setitem__(self, key: Any, value: Any) -> None:
        values = self.__array__()
        values[check_array_indexer(self, key)] = _objects(value)
        changed = self._from_sequence(values)
        self._lists, self._rows = changed._lists, changed._rows

    def __iter__(self) -> Iterator[Any]:
        yield from self.__array__()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        lists, positions = self.distinct()
        tuples = np.fromiter([*map(tuple, lists.to_pylist()), np.nan], object)
        return tuples[positions.fill_null(-1).to_numpy()]

    def __arrow_array__(self, type: Any = None) -> pa.Array:
        lists, positions = self.distinct()
        return lists.take(positions)

    def __eq__(self, other: Any) -> Any:
        if isinstance(other, pd.Series | pd.Index | pd.DataFrame):
            return NotImplemented
        return self.__array__() == _objects(other)

    def isna(self) -> Bools:
        return self._rows < 0

    def take(self, indices: Any, *, allow_fill: bool = False, fill_value: Any = None) -> Self:
        rows = take(self._rows, indices, allow_fill=allow_fill, fill_value=-1)
        return type(self)(self._lists, np.asarray(rows))

    def copy(self) -> Self:
        return type(self)(self._lists, self._rows.copy())

    def astype(self, dtype: Any, copy: bool = True) -> Any:
        if dtype == self.dtype:
            return self.copy()
        return pd.Series(self.__array__()).astype(dtype).values.copy()

    def map(self, mapper: Any, na_action: Any = None) -> Any:
        return pd.Series(self.__array__()).map(mapper, na_action).values.copy()

    def _explode(self) -> tuple[Any, Any]:
        names = pd.Series(self.__array__()).explode()
        return names.to_numpy(), np.bincount(names.index).astype(np.uint64)

    def _formatter(self, boxed: bool = False) -> Any:
        return lambda names: f"({', '.join(names)})" if isinstance(names, tuple) else "NaN"


def _objects(value: Any) -> Any:
    """One tuple, or many, in the form that NumPy will not take apart."""
    is_one = not pd.api.types.is_list_like(value) or all(isinstance(name, str) for name in value)
    if not is_one:
        return np.fromiter(value, object)
    one = np.empty((), object)
    one[()] = tuple(value) if isinstance(value, list) else value
    return one
