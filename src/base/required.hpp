#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

namespace pping {

/// A field that cannot be forgotten. It has no default constructor, so leaving it out of a
/// record's initializer does not compile. It has T's size and is used as a T.
template <class T>
struct Required {
    Required() = delete;
    constexpr Required(T initial) : value(initial) {}
    constexpr operator T() const { return value; }

    T value;
};

/// For class types it derives from T, which keeps T's members and operators at hand.
template <class T>
    requires std::is_class_v<T>
struct Required<T> : T {
    Required() = delete;

    template <std::convertible_to<T> From>
        requires(!std::same_as<std::remove_cvref_t<From>, Required>)
    constexpr Required(From&& initial) : T(std::forward<From>(initial)) {}
};

/// The field as its plain type, for templates that must deduce it.
template <class T>
constexpr const T& plain(const T& field) {
    return field;  // NOLINT(bugprone-return-const-ref-from-parameter): fields outlive the call
}

template <class T>
constexpr const T& plain(const Required<T>& field) {
    if constexpr (std::is_class_v<T>) {
        return field;  // NOLINT(bugprone-return-const-ref-from-parameter)
    } else {
        return field.value;
    }
}

}  // namespace pping
