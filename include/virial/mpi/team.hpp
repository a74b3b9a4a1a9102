#pragma once

// The ranks of a communicator, and how they fail together.

#include <virial/core/error.hpp>

#if !defined(OMPI_SKIP_MPICXX)
#define OMPI_SKIP_MPICXX 1
#endif
#include <mpi.h>

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <limits>
#include <new>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace virial::detail {

/// An error that every rank has.
class SharedError : public Error {
public:
    using Error::Error;
};

template <class T>
concept Sendable = std::is_trivially_copyable_v<T>;

/// The MPI type of one `T`, so that counts are of items and not of bytes.
template <Sendable T>
struct ItemType {
    MPI_Datatype type{};

    ItemType() {
        MPI_Type_contiguous(sizeof(T), MPI_BYTE, &type);
        MPI_Type_commit(&type);
    }
    ItemType(const ItemType&) = delete;
    ItemType& operator=(const ItemType&) = delete;
    ~ItemType() { MPI_Type_free(&type); }
};

/// How many items go to or come from each rank, and where they start.
struct Counts {
    std::vector<int> of;
    std::vector<int> start{};
    std::size_t total = 0;

    void add_up() {
        start.clear();
        total = 0;
        for (const int count : of) {
            start.push_back(static_cast<int>(total));
            total += static_cast<std::size_t>(count);
        }
        if (total > std::size_t{(std::numeric_limits<int>::max)()})
            fail(total, " items are too many for one rank; use more ranks");
    }
};

/// Every exchange starts by asking whether a rank has failed, and a rank that fails in a `guard`
/// answers that question. So none waits for another that has given up.
class Team {
public:
    explicit Team(MPI_Comm communicator, std::uint64_t* bytes_sent = nullptr)
        : communicator_(communicator), bytes_sent_(bytes_sent) {
        int started = 0;
        int ended = 0;
        MPI_Initialized(&started);
        MPI_Finalized(&ended);
        if (started == 0 || ended != 0) fail("MPI is not running; start main with an mpi::Session");
        if (communicator == MPI_COMM_NULL) fail("the communicator is MPI_COMM_NULL");
        check(MPI_Comm_rank(communicator, &rank_));
        check(MPI_Comm_size(communicator, &size_));
    }

    [[nodiscard]] std::size_t rank() const { return static_cast<std::size_t>(rank_); }
    [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(size_); }

    /// If `call` throws on any rank, all throw the error of the lowest.
    void guard(const std::invocable auto& call) const {
        try {
            call();
        } catch (const SharedError&) {
            throw;
        } catch (const std::bad_alloc&) {
            agree("there is not enough memory");
        } catch (const std::exception& error) {
            agree(error.what());
        } catch (...) {
            agree("an unknown exception was thrown");
        }
        agree();
    }

    void agree(const char* error = nullptr) const {
        // The lowest rank that has failed, and whether one has not.
        std::array<int, 2> lowest{error != nullptr ? rank_ : size_, error != nullptr ? 1 : 0};
        check(MPI_Allreduce(MPI_IN_PLACE, lowest.data(), 2, MPI_INT, MPI_MIN, communicator_));
        if (lowest[0] == size_) return;
        std::array<char, 2048> text{};
        if (error != nullptr) std::string_view{error}.copy(text.data(), text.size() - 1);
        check(MPI_Bcast(text.data(), text.size(), MPI_CHAR, lowest[0], communicator_));
        throw SharedError{lowest[1] == 0 && lowest[0] > 0
                              ? join("rank ", lowest[0], ": ", text.data())
                              : text.data()};
    }

    /// The value of each rank.
    template <Sendable T>
    [[nodiscard]] std::vector<T> gather(const T& value) const {
        std::vector<T> all(size());
        agree();
        check(MPI_Allgather(&value, sizeof value, MPI_BYTE, all.data(), sizeof value, MPI_BYTE,
                            communicator_));
        count(sizeof value * (size() - 1));
        return all;
    }

    /// Folds the values in the order of the ranks, so that all get the same bits.
    template <Sendable T>
    [[nodiscard]] T merged(const T& value, const std::invocable<T&, const T&> auto& merge) const {
        const std::vector<T> all = gather(value);
        T whole = all[0];
        for (const T& part : std::span{all}.subspan(1)) merge(whole, part);
        return whole;
    }

    template <Sendable T>
    [[nodiscard]] T total(T value) const {
        return merged(value, [](T& sum, const T& part) { sum += part; });
    }

    [[nodiscard]] bool any(bool holds) const { return total(holds ? 1 : 0) > 0; }

    void add_up(std::vector<std::uint64_t>& numbers) const {
        agree();
        check(MPI_Allreduce(MPI_IN_PLACE, numbers.data(), static_cast<int>(numbers.size()),
                            MPI_UINT64_T, MPI_SUM, communicator_));
        count(8 * numbers.size());
    }

    /// The items of all ranks, one after another. Returns how many are from each.
    template <Sendable T>
    Counts gather(const std::vector<T>& own, std::vector<T>& all) const {
        Counts counts{gather(static_cast<int>(own.size()))};
        counts.add_up();
        all.resize(counts.total);
        const ItemType<T> item;
        agree();
        check(MPI_Allgatherv(own.data(), static_cast<int>(own.size()), item.type, all.data(),
                             counts.of.data(), counts.start.data(), item.type, communicator_));
        count(sizeof(T) * own.size() * (size() - 1));
        return counts;
    }

    /// Tells each rank how many items it will get from this one, and learns the same.
    [[nodiscard]] Counts announce(const Counts& out) const {
        Counts in{std::vector<int>(size())};
        agree();
        check(MPI_Alltoall(out.of.data(), 1, MPI_INT, in.of.data(), 1, MPI_INT, communicator_));
        count(sizeof(int) * (size() - 1));
        in.add_up();
        return in;
    }

    template <Sendable T>
    void exchange(const T* sent, const Counts& out, T* received, const Counts& in) const {
        const ItemType<T> item;
        agree();
        check(MPI_Alltoallv(sent, out.of.data(), out.start.data(), item.type, received,
                            in.of.data(), in.start.data(), item.type, communicator_));
        count(sizeof(T) * (out.total - static_cast<std::size_t>(out.of[rank()])));
    }

    /// Sends each list to its rank, and returns what has come.
    template <Sendable T>
    [[nodiscard]] std::vector<T> exchange(const std::vector<std::vector<T>>& lists) const {
        Counts out;
        std::vector<T> sent;
        for (const std::vector<T>& list : lists) {
            out.of.push_back(static_cast<int>(list.size()));
            sent.insert(sent.end(), list.begin(), list.end());
        }
        out.add_up();
        const Counts in = announce(out);
        std::vector<T> received(in.total);
        exchange(sent.data(), out, received.data(), in);
        return received;
    }

private:
    /// By default MPI ends the job itself, but a communicator can ask it to return.
    static void check(int status) {
        if (status == MPI_SUCCESS) return;
        std::array<char, MPI_MAX_ERROR_STRING> text{};
        int length = 0;
        MPI_Error_string(status, text.data(), &length);
        throw SharedError{join("MPI failed: ", text.data())};
    }

    void count(std::size_t bytes) const {
        if (bytes_sent_ != nullptr) *bytes_sent_ += bytes;
    }

    MPI_Comm communicator_;
    std::uint64_t* bytes_sent_;
    int rank_ = 0;
    int size_ = 1;
};

} // namespace virial::detail

namespace virial::mpi {

/// Starts MPI for a program whose main thread makes all its calls, and ends it.
class Session {
public:
    Session() {
        int provided = 0;
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    }
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session() { MPI_Finalize(); }
};

/// This process's number, from 0.
inline std::size_t rank(MPI_Comm communicator = MPI_COMM_WORLD) {
    return detail::Team{communicator}.rank();
}
/// The number of processes.
inline std::size_t ranks(MPI_Comm communicator = MPI_COMM_WORLD) {
    return detail::Team{communicator}.size();
}

/// Runs code of your own on every rank. If it throws on one, all throw the same `Error`.
void together(const std::invocable auto& call, MPI_Comm communicator = MPI_COMM_WORLD) {
    detail::Team{communicator}.guard(call);
}

} // namespace virial::mpi
