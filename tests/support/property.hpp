#pragma once

#include <doctest/doctest.h>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <sstream>

namespace test {

/// Runs a RapidCheck property with a fixed seed.
void check_property(const auto& property, int cases = 100) {
    rc::detail::TestParams parameters;
    parameters.seed = 2027;
    parameters.maxSuccess = cases;
    rc::detail::TestListenerAdapter silent;
    const auto result =
        rc::detail::checkTestable(property, rc::detail::TestMetadata{}, parameters, silent);
    std::ostringstream message;
    rc::detail::printResultMessage(result, message);
    CHECK_MESSAGE(result.template is<rc::detail::SuccessResult>(), message.str());
}

} // namespace test
