// This is the only file that imports the platform's modules. FoundationEssentials is preferred, because it starts in
// half the time of Foundation.

#if canImport(FoundationEssentials)
    @_exported import FoundationEssentials
#else
    @_exported import Foundation
#endif

#if canImport(Darwin)
    @_exported import Darwin
#elseif canImport(Glibc)
    @_exported import Glibc
#elseif canImport(Musl)
    @_exported import Musl
#endif

/// The system's words for an `errno` value.
package func systemMessage(_ code: Int32 = errno) -> String {
    String(cString: strerror(code))
}

/// Milliseconds on a clock that never goes back.
package func uptimeMilliseconds() -> Int {
    var now = timespec()
    clock_gettime(CLOCK_MONOTONIC, &now)
    return Int(now.tv_sec) * 1000 + Int(now.tv_nsec) / 1_000_000
}
