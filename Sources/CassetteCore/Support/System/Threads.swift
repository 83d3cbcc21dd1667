private final class ThreadBody {
    let run: @Sendable () -> Void

    init(_ run: @escaping @Sendable () -> Void) {
        self.run = run
    }
}

package func sleep(milliseconds: Int) {
    Locked(0).wait(milliseconds: milliseconds) { _ in false }
}

/// Runs `body` on a new detached thread, for work that blocks.
///
/// The stack is large enough to walk JSON at the nesting limit in a debug build; Darwin's default is not.
package func startThread(_ body: @escaping @Sendable () -> Void) throws {
    var attributes = pthread_attr_t()
    pthread_attr_init(&attributes)
    defer { pthread_attr_destroy(&attributes) }
    pthread_attr_setdetachstate(&attributes, Int32(PTHREAD_CREATE_DETACHED))
    pthread_attr_setstacksize(&attributes, 4 << 20)

    #if canImport(Glibc)
        var thread = pthread_t()
    #else
        var thread: pthread_t?
    #endif
    let box = Unmanaged.passRetained(ThreadBody(body))
    let code = pthread_create(
        &thread, &attributes,
        { argument in
            // The argument is optional on Linux but not on Darwin, where declaring it optional crashes the compiler.
            let pointer: UnsafeMutableRawPointer? = argument
            pointer.map { Unmanaged<ThreadBody>.fromOpaque($0).takeRetainedValue() }?.run()
            return nil
        }, box.toOpaque())
    guard code == 0 else {
        box.release()
        throw CassetteError(.couldNotRun, "cannot start a thread: \(systemMessage(code))")
    }
}
