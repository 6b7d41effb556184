"""Kernels on bare pointers, as Triton's and cutile-rs's are."""

from assembler import DYNAMIC, WEAK, assemble, bc

NONE, SIGNED = bc.IntegerOverflow.NONE, bc.Signedness.Signed


def _hash_by_pointers(a, source, target, count):
    """Walks `count` elements with pointers that a loop carries."""
    ints, pointers = a.tile("I32", 32), a.tile("I32*", 32)
    lanes = a.Assume(ints, a.Iota(ints), bc.Bounded(0, 31))
    starts = [
        a.Offset(pointers, a.splat(x, "I32*", 32), lanes) for x in (source, target)
    ]
    loop = a.For(
        [pointers] * 2, a.integer(0), count, a.integer(32), starts, unsignedCmp=True
    )
    with loop.new_block([a.tile("I32"), pointers, pointers]) as (
        first,
        reading,
        writing,
    ):
        positions = a.AddI(ints, a.splat(first, "I32", 32), lanes, NONE)
        less = bc.ComparisonPredicate.LESS_THAN
        mask = a.CmpI(
            a.tile("I1", 32), positions, a.splat(count, "I32", 32), less, SIGNED
        )
        value, token = a.LoadPtrTko(
            ints,
            a.token,
            source=reading,
            mask=mask,
            paddingValue=None,
            token=None,
            **WEAK,
        )
        value = a.MulhiI(ints, a.NegI(ints, value, NONE), a.integer(0x5BD1E995, 32))
        a.StorePtrTko(
            a.token,
            destination=a.PtrToPtr(pointers, writing),
            value=value,
            mask=mask,
            token=token,
            **WEAK,
        )
        a.Continue(
            [a.Offset(pointers, x, a.integer(32, 32)) for x in (reading, writing)]
        )
    loop.done()


def _copy_by_views(a, rows, source, target, columns, pitch):
    """Two arrays share their sizes, which are far from their pointers."""
    index, tile = a.tile("I32"), a.tile("F32", 16, 32)
    view = a.view("F32", [DYNAMIC, DYNAMIC], [DYNAMIC, 1])
    partition = a.types.partition_view([16, 32], view, [0, 1], bc.PaddingValue.Zero)
    views = [
        a.MakeTensorView(view, pointer, [rows, columns], [stride])
        for pointer, stride in [(source, pitch), (target, columns)]
    ]
    reading, writing = (a.MakePartitionView(partition, each) for each in views)
    height, _ = a.GetTensorShape([index, index], views[0])
    block, _, _ = a.GetTileBlockId(index, index, index)
    block = a.Assume(index, block, bc.Bounded(0, None))
    place = {
        "index": [block, a.integer(0)],
        "inbounds": [False] * 2,
        "token": None,
        **WEAK,
    }
    value, _ = a.LoadViewTko(tile, a.token, view=reading, **place)
    nearest = bc.RoundingMode.NEAREST_EVEN
    shift = a.Reshape(
        a.tile("F32", 1, 1), a.IToF(a.tile("F32"), height, SIGNED, nearest)
    )
    value = a.AddF(tile, value, a.Broadcast(tile, shift), nearest, False)
    a.StoreViewTko(a.token, tile=value, view=writing, **place)


def hash_by_pointers():
    return assemble(_hash_by_pointers, "I32*", "I32*", "I32")


def copy_by_views():
    return assemble(_copy_by_views, "I32", "F32*", "F32*", "I32", "I32")
