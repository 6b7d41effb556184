; Shared pointers that travel through functions which are not inlined.
; test_functions.py compiles these kernels and checks their results. The
; functions are external, so that the optimizer keeps their signatures.

target triple = "nvptx64-nvidia-cuda"

; A packed struct, so that both pointers are misaligned.
%packed = type <{ i8, ptr addrspace(3), i16, ptr addrspace(7) }>
%nested = type { i1, [2 x ptr addrspace(3)], { i16, ptr addrspace(7) } }

@barrier = internal addrspace(3) global i64 poison, align 8
@mailbox = internal addrspace(3) global [3 x ptr addrspace(7)] poison, align 8
@dynamic = external addrspace(3) global [0 x i8], align 1024

define ptr addrspace(7) @inPeer(ptr addrspace(3) %own) noinline {
  %rank = call i32 @llvm.nvvm.read.ptx.sreg.cluster.ctarank()
  %other = xor i32 %rank, 1
  %peer = call ptr addrspace(7) @llvm.nvvm.mapa.shared.cluster(ptr addrspace(3) %own, i32 %other)
  ret ptr addrspace(7) %peer
}

define void @syncCluster() noinline convergent {
  call void @llvm.nvvm.barrier.cluster.arrive.aligned()
  call void @llvm.nvvm.barrier.cluster.wait.aligned()
  ret void
}

define i1 @electInBlock() noinline convergent {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %election = call { i32, i1 } @llvm.nvvm.elect.sync(i32 -1)
  %elected = extractvalue { i32, i1 } %election, 1
  %inFirstWarp = icmp ult i32 %thread, 32
  %leads = and i1 %elected, %inFirstWarp
  ret i1 %leads
}

define void @await(ptr addrspace(3) %full) noinline convergent {
entry:
  br label %again

again:
  %done = call i1 @llvm.nvvm.mbarrier.try.wait.parity.scope.cluster.space.cta(ptr addrspace(3) %full, i32 0)
  br i1 %done, label %exit, label %again

exit:
  ret void
}

; Loads this block's row of 64 words into the peer.
define void @loadIntoPeer(ptr %map, ptr addrspace(3) %tile, ptr addrspace(3) %full) noinline convergent {
entry:
  %leads = call i1 @electInBlock()
  br i1 %leads, label %initialize, label %publish

initialize:
  call void @llvm.nvvm.prefetch.tensormap.p0(ptr %map)
  call void @llvm.nvvm.mbarrier.init.shared(ptr addrspace(3) %full, i32 1)
  call void @llvm.nvvm.fence.mbarrier_init.release.cluster()
  br label %publish

publish:
  call void @syncCluster()
  br i1 %leads, label %issue, label %wait

issue:
  %rank = call i32 @llvm.nvvm.read.ptx.sreg.cluster.ctarank()
  %to = call ptr addrspace(7) @inPeer(ptr addrspace(3) %tile)
  %signal = call ptr addrspace(7) @inPeer(ptr addrspace(3) %full)
  call void @llvm.nvvm.mbarrier.arrive.expect.tx.scope.cluster.space.cluster(ptr addrspace(7) %signal, i32 256)
  ; The intrinsic declares its mbarrier in the block, wherever the copy goes.
  %signal.bits = ptrtoint ptr addrspace(7) %signal to i64
  %signal.operand = inttoptr i64 %signal.bits to ptr addrspace(3)
  call void @llvm.nvvm.cp.async.bulk.tensor.g2s.tile.2d(
      ptr addrspace(7) %to, ptr addrspace(3) %signal.operand, ptr %map, i32 0, i32 %rank,
      i16 0, i64 0, i1 false, i1 false, i32 0)
  br label %wait

wait:
  call void @await(ptr addrspace(3) %full)
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  ret void
}

define %packed @pack(ptr addrspace(3) %own) noinline {
  %peer = call ptr addrspace(7) @inPeer(ptr addrspace(3) %own)
  %half = insertvalue %packed <{ i8 1, ptr addrspace(3) poison, i16 2, ptr addrspace(7) poison }>, ptr addrspace(3) %own, 1
  %whole = insertvalue %packed %half, ptr addrspace(7) %peer, 3
  ret %packed %whole
}

define %nested @repack(%packed %value, ptr byval(%packed) align 1 %copy) noinline {
  %own = extractvalue %packed %value, 1
  %field = getelementptr %packed, ptr %copy, i32 0, i32 3
  %peer = load ptr addrspace(7), ptr %field, align 1
  %half = insertvalue %nested zeroinitializer, ptr addrspace(3) %own, 1, 1
  %whole = insertvalue %nested %half, ptr addrspace(7) %peer, 2, 1
  ret %nested %whole
}

define [2 x ptr addrspace(3)] @swap([2 x ptr addrspace(3)] %pair) noinline {
  %first = extractvalue [2 x ptr addrspace(3)] %pair, 0
  %second = extractvalue [2 x ptr addrspace(3)] %pair, 1
  %half = insertvalue [2 x ptr addrspace(3)] poison, ptr addrspace(3) %second, 0
  %whole = insertvalue [2 x ptr addrspace(3)] %half, ptr addrspace(3) %first, 1
  ret [2 x ptr addrspace(3)] %whole
}

; Each thread reports its word of both blocks' tiles, and the tile's alignment.
; `index` is 1, which keeps the arrays in memory.
define ptx_kernel void @carry(ptr byval([128 x i8]) align 64 "nvvm.grid_constant" %map,
                              ptr %out, i32 %index) {
  %table = alloca [3 x ptr addrspace(3)]
  %copy = alloca %packed, align 1
  call void @loadIntoPeer(ptr %map, ptr addrspace(3) @dynamic, ptr addrspace(3) @barrier)

  %packed = call %packed @pack(ptr addrspace(3) @dynamic)
  store %packed %packed, ptr %copy, align 1
  %nested = call %nested @repack(%packed %packed, ptr byval(%packed) align 1 %copy)
  %pair = extractvalue %nested %nested, 1
  %swapped = call [2 x ptr addrspace(3)] @swap([2 x ptr addrspace(3)] %pair)
  %own.returned = extractvalue [2 x ptr addrspace(3)] %swapped, 0
  %peer.returned = extractvalue %nested %nested, 2, 1

  %entry = getelementptr ptr addrspace(3), ptr %table, i32 %index
  store volatile ptr addrspace(3) %own.returned, ptr %entry
  %own = load volatile ptr addrspace(3), ptr %entry
  %letter = getelementptr ptr addrspace(7), ptr addrspace(3) @mailbox, i32 %index
  store ptr addrspace(7) %peer.returned, ptr addrspace(3) %letter
  call void @syncCluster()
  %peer = load ptr addrspace(7), ptr addrspace(3) %letter

  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %own.word = getelementptr i32, ptr addrspace(3) %own, i32 %thread
  %peer.word = getelementptr i32, ptr addrspace(7) %peer, i32 %thread
  %own.value = load i32, ptr addrspace(3) %own.word
  %peer.value = load i32, ptr addrspace(7) %peer.word
  %address = ptrtoint ptr addrspace(3) %own to i32
  %misalignment = urem i32 %address, 1024

  %rank = call i32 @llvm.nvvm.read.ptx.sreg.cluster.ctarank()
  %out.own = getelementptr [3 x [64 x i32]], ptr %out, i32 %rank, i32 0, i32 %thread
  %out.peer = getelementptr [64 x i32], ptr %out.own, i32 1
  %out.misalignment = getelementptr [64 x i32], ptr %out.own, i32 2
  store i32 %own.value, ptr %out.own
  store i32 %peer.value, ptr %out.peer
  store i32 %misalignment, ptr %out.misalignment
  call void @syncCluster()
  ret void
}

define i32 @readAsOwn(ptr %slot) noinline {
  %generic = load volatile ptr, ptr %slot
  %own = addrspacecast ptr %generic to ptr addrspace(3)
  %value = load i32, ptr addrspace(3) %own
  ret i32 %value
}

; Hides a generic pointer in memory, for a callee that takes it to be in the
; block. `choice` makes it the block's own, the peer's, a global or a local one.
define ptx_kernel void @hide(ptr %out, i32 %choice) {
  %pointers = alloca [4 x ptr]
  store atomic i32 7, ptr addrspace(3) @dynamic monotonic, align 4
  call void @syncCluster()
  %peer = call ptr addrspace(7) @inPeer(ptr addrspace(3) @dynamic)
  %peer.generic = addrspacecast ptr addrspace(7) %peer to ptr
  %one = insertvalue [4 x ptr] poison, ptr addrspacecast (ptr addrspace(3) @dynamic to ptr), 0
  %two = insertvalue [4 x ptr] %one, ptr %peer.generic, 1
  %three = insertvalue [4 x ptr] %two, ptr %out, 2
  %four = insertvalue [4 x ptr] %three, ptr %pointers, 3
  store [4 x ptr] %four, ptr %pointers
  %slot = getelementptr ptr, ptr %pointers, i32 %choice
  %value = call i32 @readAsOwn(ptr %slot)
  store atomic i32 %value, ptr %out monotonic, align 4
  call void @syncCluster()
  ret void
}
