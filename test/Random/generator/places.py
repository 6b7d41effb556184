"""Reads and writes the twin's arrays at places that may lie outside them."""

import numpy as np

from generator.ir import listed


def spell_indices(indices):
    return listed(f"{x} : {x.type}" if x.shape else x for x in indices)


def places_of_tile(tile_shape, indices):
    """Returns the coordinates of a tile's elements, given as for `tile.load`."""
    return np.ix_(
        *(
            index if index.ndim else index * extent + np.arange(extent)
            for index, extent in zip(indices, tile_shape, strict=True)
        )
    )


def locate(array, coordinates, mask):
    """Returns which elements are wanted and inside `array`, and where those are."""
    *coordinates, wanted = np.broadcast_arrays(*coordinates, np.asarray(mask) != 0)
    for positions, size in zip(coordinates, array.shape, strict=True):
        wanted = wanted & (positions >= 0) & (positions < size)
    return wanted, tuple(positions[wanted] for positions in coordinates)


def read(array, coordinates, padding, mask=True):
    wanted, places = locate(array, coordinates, mask)
    result = np.full(wanted.shape, padding, array.dtype)
    result[wanted] = array[places]
    return result


def write(array, coordinates, values, mask=True):
    wanted, places = locate(array, coordinates, mask)
    flat = np.ravel_multi_index(places, array.shape) if wanted.any() else []
    assert len(np.unique(flat)) == len(flat), "the places of a write must differ"
    array[places] = values.reshape(wanted.shape)[wanted]
