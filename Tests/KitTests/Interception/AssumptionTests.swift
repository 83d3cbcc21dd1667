#if os(Linux)
    import CassetteCore
    import CassetteTesting
    import TestSupport

    @testable import CassetteKit

    class Greeter {
        func greeting() -> String { "hello" }
    }

    class UnchangedGreeter: Greeter {}

    class LoudGreeter: Greeter {
        override func greeting() -> String { super.greeting().uppercased() }
    }

    class GreeterWithState: Greeter {
        let word = "hi"

        override func greeting() -> String { word }
    }

    /// What happens on a Foundation that is not as we assume.
    @Suite struct AssumptionTests {
        @Test func methodsAreReplacedOnlyIfEveryAssumptionHolds() async throws {
            func copy(_ type: AnyClass, count: Int) async -> String {
                await errorMessage {
                    try MethodTable.copyOverrides(
                        of: type, into: Greeter.self, unchanged: UnchangedGreeter.self, count: count)
                }
            }
            #expect(await copy(LoudGreeter.self, count: 2).includes("Greeter has 1 method to replace, not 2"))
            #expect(await copy(GreeterWithState.self, count: 1).includes("Greeter is not laid out as expected"))
            #expect(await copy(Observer.self, count: 1).hasPrefix("cannot intercept URLSession on this toolchain"))
            #expect(Greeter().greeting() == "hello")

            #expect(await copy(LoudGreeter.self, count: 1) == "")
            #expect(Greeter().greeting() == "HELLO")
        }

        @Test func theProbeNoticesASessionThatIsNotCaught() async throws {
            try Interception.require()
            #expect(await errorMessage { try InterceptionProbe.run(on: .default) } == "")
            #expect(await errorMessage { try InterceptionProbe.run(on: .uncaught) }.includes("was not caught"))
        }

        @Test func anUnknownKindOfBodyIsAnError() async throws {
            enum Body {
                case none, pending
                case chunks([Data])
            }
            func read(_ body: Body) async -> String {
                await errorMessage { _ = try FoundationInternals.body(reflecting: body).read(silenceMilliseconds: 0) }
            }
            #expect(await read(.none) == "")
            #expect(await read(.pending).includes("an upload's body is of the unknown kind pending"))
            #expect(await read(.chunks([Data()])).includes("of the unknown kind Array<Data>"))
        }

        @Test func aDelegateIsNotRuledOutInAnEnumOfAnotherLayout() {
            indirect enum Behaviour { case handler(() -> Void, (any URLSessionTaskDelegate)?), plain }
            #expect(FoundationInternals.mayHoldDelegate(Behaviour.handler({}, Observer())))
        }
    }
#endif
