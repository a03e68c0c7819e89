// TPipe hands out a core's memory; queues pass its buffers from one pipe to the next.
#pragma once

#include "ascendlab/sync.h"

namespace ascendlab {

// The route of a queue's data decides its memory and the two pipes that it orders.
struct Route {
    AscendC::TPosition from;
    AscendC::TPosition to;
};

constexpr Route route_of(AscendC::TPosition position) {
    using P = AscendC::TPosition;
    switch (position) {
        case P::A1:
        case P::B1:
        case P::C1:
        case P::VECIN: return {P::GM, position};
        case P::A2: return {P::A1, position};
        case P::B2:
        case P::C2PIPE2GM: return {P::B1, position};
        case P::C2: return {P::C1, position};
        case P::CO1: return {position, P::CO2};
        case P::CO2:
        case P::VECOUT: return {position, P::GM};
        default: return {position, position};
    }
}

// Names a queue or TBuf in the core's table. It stays unset until InitBuffer.
struct QueueId {
    int32_t index = -1;
    uint32_t pipe = 0;  // Which life of the TPipe gave it its buffers.
};

// A stretch of one memory that a TBufPool hands out.
struct Pool {
    uint32_t begin = 0;
    uint32_t end = 0;
    uint32_t next = 0;
};

struct QueueCounts {
    int32_t enqueued;
    int32_t idle;
};

void open_pipe(const Call&, void* pipe);
void close_pipe(const Call&, void* pipe, bool barrier);
void reset_pipe(const Call&);
void* open_pipe_address();
QueueId init_buffer(const Call&, Route, int32_t depth, int64_t count, int64_t bytes, Pool*);
// Sets up one of a queue's `count` buffers, at an address that the kernel has chosen. The first comes first.
void place_buffer(const Call&, QueueId&, Route, int32_t depth, int64_t count, Pool&, uint32_t index,
                  uint32_t address, uint32_t bytes);
Pool init_pool(const Call&, AscendC::TPosition, int64_t bytes, Pool* parent, const Pool* shared);
void reset_pool(const Call&, AscendC::TPosition, Pool&);
Local alloc_tensor(const Call&, QueueId);
void free_tensor(const Call&, QueueId, const Local&);
void enqueue(const Call&, QueueId, const Local&, const Route* route);
Local dequeue(const Call&, QueueId);
Local buffer_tensor(const Call&, QueueId, int64_t offset, int64_t bytes);
QueueCounts queue_counts(const Call&, QueueId);
void free_all_events(const Call&, QueueId);
int take_event_id(const Call&, pipe_t from, pipe_t to, bool reserve);
void release_event_id(pipe_t from, pipe_t to, int id);

}  // namespace ascendlab

namespace AscendC {

struct TBufHandle {
    ascendlab::Local view;
};

}  // namespace AscendC

namespace ascendlab {

// What queues and TBufs share: their name in the core's table, and the calls that a kernel's own pool makes.
template <AscendC::TPosition From, AscendC::TPosition To, int32_t Depth>
class BufferOwner {
public:
    void InitStartBufHandle(AscendC::TBufHandle, uint8_t count, uint32_t) { count_ = count; }
    template <typename OwnPool>
    void InitBufHandle(OwnPool* pool, uint32_t index, AscendC::TBufHandle, uint32_t address, uint32_t bytes,
                       ASCENDLAB_SITE) {
        place_buffer({"InitBufHandle", site}, id, {From, To}, Depth, count_, pool->ascendlabPool_, index,
                     address, bytes);
    }

    QueueId id;

private:
    uint8_t count_ = 0;
};

}  // namespace ascendlab

namespace AscendC {

template <TPosition From, TPosition To, int32_t Depth, auto Config = 0>
class TQueBind : public ascendlab::BufferOwner<From, To, Depth> {
public:
    using ascendlab::BufferOwner<From, To, Depth>::id;

    template <typename T>
    LocalTensor<T> AllocTensor(ASCENDLAB_SITE) {
        return LocalTensor<T>(alloc_tensor({"AllocTensor", site}, id));
    }
    template <typename T>
    void AllocTensor(LocalTensor<T>& tensor, ASCENDLAB_SITE) {
        tensor = AllocTensor<T>(site);
    }
    template <typename T>
    void FreeTensor(LocalTensor<T>& tensor, ASCENDLAB_SITE) {
        free_tensor({"FreeTensor", site}, id, tensor.view());
    }
    template <typename T>
    bool EnQue(const LocalTensor<T>& tensor, ASCENDLAB_SITE) {
        enqueue({"EnQue", site}, id, tensor.view(), nullptr);
        return true;
    }
    template <TPosition UserFrom, TPosition UserTo, typename T>
    bool EnQue(const LocalTensor<T>& tensor, ASCENDLAB_SITE) {
        const ascendlab::Route route{UserFrom, UserTo};
        enqueue({"EnQue", site}, id, tensor.view(), &route);
        return true;
    }
    template <typename T>
    LocalTensor<T> DeQue(ASCENDLAB_SITE) {
        return LocalTensor<T>(dequeue({"DeQue", site}, id));
    }
    template <typename T>
    void DeQue(LocalTensor<T>& tensor, ASCENDLAB_SITE) {
        tensor = DeQue<T>(site);
    }
    template <TPosition UserFrom, TPosition UserTo, typename T>
    LocalTensor<T> DeQue(ASCENDLAB_SITE) {
        return DeQue<T>(site);
    }
    // With no type, for a kernel that still has the tensor that it put in.
    TBufHandle DeQue(ASCENDLAB_SITE) { return {dequeue({"DeQue", site}, id)}; }
    void FreeBuffer(TBufHandle buffer, ASCENDLAB_SITE) { free_tensor({"FreeBuffer", site}, id, buffer.view); }

    int32_t GetTensorCountInQue(ASCENDLAB_SITE) {
        return queue_counts({"GetTensorCountInQue", site}, id).enqueued;
    }
    bool HasTensorInQue(ASCENDLAB_SITE) { return GetTensorCountInQue(site) > 0; }
    bool VacantInQue(ASCENDLAB_SITE) { return GetTensorCountInQue(site) < Depth; }
    bool HasIdleBuffer(ASCENDLAB_SITE) { return queue_counts({"HasIdleBuffer", site}, id).idle > 0; }
    void FreeAllEvent(ASCENDLAB_SITE) { free_all_events({"FreeAllEvent", site}, id); }
};

template <TPosition Position, int32_t Depth, auto Config = 0>
class TQue
    : public TQueBind<ascendlab::route_of(Position).from, ascendlab::route_of(Position).to, Depth, Config> {};

// A queue in L1, which holds an operand for Matmul.
template <TPosition From, int32_t Depth = 1, auto Config = 0>
using TSCM = TQueBind<From, TPosition::TSCM, Depth, Config>;

template <TPosition Position = TPosition::LCM>
class TBuf : public ascendlab::BufferOwner<Position, Position, -1> {
public:
    using ascendlab::BufferOwner<Position, Position, -1>::id;

    template <typename T>
    LocalTensor<T> Get(ASCENDLAB_SITE) {
        return LocalTensor<T>(buffer_tensor({"Get", site}, id, 0, -1));
    }
    template <typename T>
    LocalTensor<T> Get(uint32_t elements, ASCENDLAB_SITE) {
        return LocalTensor<T>(buffer_tensor({"Get", site}, id, 0, elements * ascendlab::kBits<T> / 8));
    }
    template <typename T>
    LocalTensor<T> GetWithOffset(uint32_t elements, uint32_t byteOffset, ASCENDLAB_SITE) {
        return LocalTensor<T>(
            buffer_tensor({"GetWithOffset", site}, id, byteOffset, elements * ascendlab::kBits<T> / 8));
    }

    // A TBuf accepts the queue calls too, but they only name its one buffer: they order nothing.
    template <typename T>
    LocalTensor<T> AllocTensor(ASCENDLAB_SITE) {
        return Get<T>(site);
    }
    template <typename T>
    LocalTensor<T> DeQue(ASCENDLAB_SITE) {
        return Get<T>(site);
    }
    template <typename T>
    void EnQue(const LocalTensor<T>&) {}
    template <typename T>
    void FreeTensor(LocalTensor<T>&) {}
};

}  // namespace AscendC

namespace ascendlab {

// What TPipe and TBufPool share. `Owner::pool()` is where the memory comes from; null for the whole core's.
template <typename Owner>
class BufferSource {
public:
    template <AscendC::TPosition From, AscendC::TPosition To, int32_t Depth, auto Config>
    bool InitBuffer(AscendC::TQueBind<From, To, Depth, Config>& queue, int64_t count, int64_t bytes,
                    ASCENDLAB_SITE) {
        queue.id = init_buffer({"InitBuffer", site}, {From, To}, Depth, count, bytes, source());
        return true;
    }
    template <AscendC::TPosition Position>
    bool InitBuffer(AscendC::TBuf<Position>& buffer, int64_t bytes, ASCENDLAB_SITE) {
        buffer.id = init_buffer({"InitBuffer", site}, {Position, Position}, -1, 1, bytes, source());
        return true;
    }
    // The vendor's TBuf is a kind of queue, so it takes a count too. `Get` gives the first buffer.
    template <AscendC::TPosition Position>
    bool InitBuffer(AscendC::TBuf<Position>& buffer, int64_t count, int64_t bytes, ASCENDLAB_SITE) {
        buffer.id = init_buffer({"InitBuffer", site}, {Position, Position}, -1, count, bytes, source());
        return true;
    }
    // A TBufPool, or a class with EXTERN_IMPL_BUFPOOL.
    template <typename Part>
    bool InitBufPool(Part& pool, int64_t bytes, ASCENDLAB_SITE) {
        pool.ascendlabPool_ = init_pool({"InitBufPool", site}, Part::poolPos, bytes, source(), nullptr);
        return true;
    }
    template <typename Part, typename Shared, std::enable_if_t<Part::poolPos == Shared::poolPos, int> = 0>
    bool InitBufPool(Part& pool, int64_t bytes, Shared& shared, ASCENDLAB_SITE) {
        pool.ascendlabPool_ =
            init_pool({"InitBufPool", site}, Part::poolPos, bytes, source(), &shared.ascendlabPool_);
        return true;
    }

private:
    Pool* source() { return static_cast<Owner*>(this)->pool(); }
};

}  // namespace ascendlab

namespace AscendC {

template <TPosition Position, uint32_t MostBuffers = 4>
class TBufPool : public ascendlab::BufferSource<TBufPool<Position, MostBuffers>> {
public:
    static constexpr TPosition poolPos = Position;
    void Reset(ASCENDLAB_SITE) { reset_pool({"Reset", site}, Position, ascendlabPool_); }
    ascendlab::Pool* pool() { return &ascendlabPool_; }

    ascendlab::Pool ascendlabPool_;
};

class TPipe : public ascendlab::BufferSource<TPipe> {
public:
    TPipe(ASCENDLAB_SITE) : declared_(site) { Init(site); }
    ~TPipe() { ascendlab::close_pipe({"~TPipe", declared_}, this, true); }

    void Init(ASCENDLAB_SITE) { ascendlab::open_pipe({"TPipe", site}, this); }
    void Destroy(ASCENDLAB_SITE) { ascendlab::close_pipe({"Destroy", site}, this, true); }
    void DestroyWithoutPipeAll(ASCENDLAB_SITE) {
        ascendlab::close_pipe({"DestroyWithoutPipeAll", site}, this, false);
    }
    void Reset(ASCENDLAB_SITE) { ascendlab::reset_pipe({"Reset", site}); }

    template <HardEvent Event>
    TEventID AllocEventID(ASCENDLAB_SITE) {
        return ascendlab::take_event_id({"AllocEventID", site}, ascendlab::setter(Event),
                                        ascendlab::waiter(Event), true);
    }
    template <HardEvent Event>
    void ReleaseEventID(TEventID id) {
        ascendlab::release_event_id(ascendlab::setter(Event), ascendlab::waiter(Event), id);
    }
    TEventID FetchEventID(HardEvent event, ASCENDLAB_SITE) {
        return ascendlab::take_event_id({"FetchEventID", site}, ascendlab::setter(event),
                                        ascendlab::waiter(event), false);
    }
    template <HardEvent Event>
    TEventID FetchEventID(ASCENDLAB_SITE) {
        return FetchEventID(Event, site);
    }

    ascendlab::Pool* pool() { return nullptr; }

private:
    ascendlab::Site declared_;
};

}  // namespace AscendC

inline AscendC::TPipe* GetTPipePtr() { return static_cast<AscendC::TPipe*>(ascendlab::open_pipe_address()); }

namespace AscendC {
using ::GetTPipePtr;
}
