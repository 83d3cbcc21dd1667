/// A value that is made when it is first needed, by whichever thread needs it.
final class Lazy<Value: Sendable>: Sendable {
    private let make: @Sendable () -> Value
    private let made: Locked<Value?> = Locked(nil)

    init(_ make: @escaping @Sendable () -> Value) {
        self.make = make
    }

    var value: Value {
        made.withLock { made in
            let value = made ?? make()
            made = value
            return value
        }
    }
}
