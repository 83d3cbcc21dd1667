// Every access to the private state of swift-corelibs-foundation is in this file. Its public URLProtocol API cannot read
// an upload's body, finish a download or follow a redirect. Each stored property is found through the runtime's
// reflection, once, and checked by name and type.

#if canImport(FoundationNetworking)
    import CassetteCore

    /// Typed access to the private state of a task and its protocol. Use it only on the task's work queue.
    final class FoundationInternals: Sendable {
        /// How a task reports to the app.
        struct Behaviour {
            let hasCompletionHandler: Bool
            /// The delegate that was given to an async call, such as `data(for:delegate:)`.
            let callDelegate: (any URLSessionTaskDelegate)?
        }

        static let shared: Result<FoundationInternals, any Error> = Result { try FoundationInternals() }

        private let workQueue: StoredProperty = StoredProperty(URLSessionTask.self, "workQueue", "DispatchQueue")
        private let stateQueue: StoredProperty = StoredProperty(URLSessionTask.self, "syncQ", "DispatchQueue")
        private let session: StoredProperty = StoredProperty(
            URLSessionTask.self, "session", "Optional<URLSessionProtocol>")
        private let body: StoredProperty = StoredProperty(URLSessionTask.self, "knownBody", "Optional<_Body>")
        private let request: StoredProperty = StoredProperty(
            URLSessionTask.self, "_currentRequest", "Optional<URLRequest>")
        private let error: StoredProperty = StoredProperty(URLSessionTask.self, "error", "Optional<Error>")
        private let sent: StoredProperty = StoredProperty(URLSessionTask.self, "_countOfBytesSent", "Int64")
        private let toSend: StoredProperty = StoredProperty(URLSessionTask.self, "countOfBytesExpectedToSend", "Int64")
        private let received: StoredProperty = StoredProperty(URLSessionTask.self, "_countOfBytesReceived", "Int64")
        private let toReceive: StoredProperty = StoredProperty(
            URLSessionTask.self, "countOfBytesExpectedToReceive", "Int64")
        private let properties: StoredProperty = StoredProperty(
            URLProtocol.self, "properties", "Dictionary<_PropertyKey, Any>")
        private let registry: StoredProperty = StoredProperty(URLSession.self, "taskRegistry", "_TaskRegistry")
        /// A toolchain that lacks this always completes a task on the delegate's queue.
        private let completesInline: StoredProperty = StoredProperty(
            URLSessionTask.self, "_callCompletionHandlerInline", "Bool")
        private let behaviours: StoredProperty
        private let behaviourTable: any PrivateDictionary.Type
        private let propertyTable: any PrivateDictionary.Type

        private init() throws {
            behaviours = StoredProperty(registry.type, "behaviours", "Dictionary<Int, _Behaviour>")
            let storedProperties = [
                workQueue, stateQueue, session, body, request, error, sent, toSend, received, toReceive, properties,
                registry, behaviours,
            ]
            let lost = storedProperties.first { !$0.exists }?.name
            guard lost == nil, let behaviourTable = behaviours.type as? any PrivateDictionary.Type,
                let propertyTable = properties.type as? any PrivateDictionary.Type,
                propertyTable.hasKey(named: "temporaryFileURL")
            else {
                throw Interception.unsupported("its \(lost ?? "URLProtocol.properties") is not as expected")
            }
            self.behaviourTable = behaviourTable
            self.propertyTable = propertyTable
        }

        func workQueue(of task: URLSessionTask) -> DispatchQueue {
            workQueue.pointer(in: task).pointee
        }

        func session(of task: URLSessionTask) -> URLSession? {
            // A class-bound existential starts with its object.
            (session.pointer(in: task).pointee as AnyObject?) as? URLSession
        }

        func behaviour(of task: URLSessionTask, in session: URLSession) -> Behaviour {
            let owner: AnyObject = registry.pointer(in: session).pointee
            let entry = behaviourTable.value(for: task.taskIdentifier, at: behaviours.address(in: owner))
            // Reflecting on an enum costs as much as all the rest of a request, so it is skipped if there is no
            // delegate. With no delegate, treating every task as if it had a completion handler changes nothing.
            if session.delegate == nil, let entry, !Self.mayHoldDelegate(entry) {
                return Behaviour(hasCompletionHandler: true, callDelegate: nil)
            }
            guard let payload = entry.flatMap({ Mirror(reflecting: $0).children.first }) else {
                return Behaviour(hasCompletionHandler: false, callDelegate: nil)
            }
            let delegate = Mirror(reflecting: payload.value).children.dropFirst().first?.value
            return Behaviour(hasCompletionHandler: true, callDelegate: delegate as? any URLSessionTaskDelegate)
        }

        /// Guesses from the raw memory whether the enum holds a delegate. A handler and a delegate are two pointers
        /// each, so a case with both has four words that are not zero.
        static func mayHoldDelegate(_ entry: Any) -> Bool {
            func check<Entry>(_ entry: Entry) -> Bool {
                // In an enum of another size, such as one with its cases behind a pointer, the count means nothing.
                guard MemoryLayout<Entry>.size / MemoryLayout<UInt>.size == 4 else { return true }
                return withUnsafeBytes(of: entry) { bytes in bytes.bindMemory(to: UInt.self).allSatisfy { $0 != 0 } }
            }
            return _openExistential(entry, do: check)
        }

        /// Returns an upload's body. It is nil for a streamed upload, whose delegate provides the body.
        func body(of task: URLSessionUploadTask) -> RequestBody? {
            Mirror(reflecting: body.value(in: task)).children.first.map { Self.body(reflecting: $0.value) }
        }

        /// Converts a case of Foundation's private enum of bodies.
        static func body(reflecting known: Any) -> RequestBody {
            guard let payload = Mirror(reflecting: known).children.first else {
                return "\(known)" == "none" ? .bytes(Bytes()) : .unknown(kind: "\(known)")
            }
            return switch payload.value {
            case let data as DispatchData: .bytes(data.withUnsafeBytes { Bytes(copying: $0, count: data.count) })
            case let file as URL: .file(file)
            case let stream as InputStream: .stream(stream)
            default: .unknown(kind: "\(type(of: payload.value))")
            }
        }

        /// The libcurl handle of a task that Foundation loads by itself. Only a private CA needs it, so a toolchain
        /// that keeps it in another way is not refused at the start.
        func curlHandle(of task: URLSessionTask) -> OpaquePointer? {
            let storage = StoredProperty(URLSessionTask.self, "_protocolStorage", "ProtocolState")
            guard storage.exists,
                let loader = Mirror(reflecting: storage.value(in: task)).children.first?.value as? URLProtocol
            else { return nil }
            let wrapper = StoredProperty(type(of: loader), "easyHandle", "Optional<_EasyHandle>")
            guard wrapper.exists, let easy = wrapper.pointer(in: loader).pointee as AnyObject? else { return nil }
            let handle = StoredProperty(type(of: easy), "rawHandle", "UnsafeMutableRawPointer")
            guard handle.exists else { return nil }
            return handle.pointer(in: easy).pointee as OpaquePointer
        }

        /// Makes an async call return from the session's delegate queue, as a completion handler does.
        func completeOnDelegateQueue(_ task: URLSessionTask) {
            if completesInline.exists { completesInline.pointer(in: task).pointee = false }
        }

        func setCurrentRequest(_ value: URLRequest?, of task: URLSessionTask) {
            set(request, to: value, in: task)
        }

        func setError(_ value: (any Error)?, of task: URLSessionTask) {
            error.pointer(in: task).pointee = value
        }

        func setBytesSent(_ count: Int64, of task: URLSessionTask) {
            toSend.pointer(in: task).pointee = count
            set(sent, to: count, in: task)
        }

        func setBytesExpected(_ count: Int64, of task: URLSessionTask) {
            toReceive.pointer(in: task).pointee = count
        }

        func setBytesReceived(_ count: Int64, of task: URLSessionTask) {
            set(received, to: count, in: task)
        }

        func setDownloadedFile(_ file: URL, of loader: URLProtocol) {
            propertyTable.set(file, forKeyNamed: "temporaryFileURL", at: properties.address(in: loader))
        }

        /// Writes a property that Foundation guards with the task's state queue.
        private func set<Value>(_ property: StoredProperty, to value: Value, in task: URLSessionTask) {
            let queue: DispatchQueue = stateQueue.pointer(in: task).pointee
            queue.sync { property.pointer(in: task).pointee = value }
        }
    }

    /// A stored property of a class, found by its name and type.
    private struct StoredProperty: Sendable {
        let name: String
        private(set) var type: Any.Type = Void.self
        private var offset: Int = 0
        var exists: Bool { type != Void.self }

        init(_ owner: Any.Type, _ property: String, _ typeName: String) {
            name = "\(owner).\(property)"
            for index in 0..<fieldCount(owner) {
                var field = FieldDescription()
                let found = fieldType(owner, index, &field)
                defer { field.free?(field.name) }
                if field.name.map(String.init(cString:)) == property, field.isStrong, "\(found)" == typeName {
                    type = found
                    offset = fieldOffset(owner, index)
                }
            }
        }

        func address(in object: AnyObject) -> UnsafeMutableRawPointer {
            Unmanaged.passUnretained(object).toOpaque() + offset
        }

        func pointer<Value>(in object: AnyObject) -> UnsafeMutablePointer<Value> {
            address(in: object).assumingMemoryBound(to: Value.self)
        }

        /// The value of a property whose type cannot be named here.
        func value(in object: AnyObject) -> Any {
            func load<Value>(_: Value.Type) -> Any { address(in: object).load(as: Value.self) }
            return _openExistential(type, do: load)
        }
    }

    /// Reaches a dictionary whose key or value type cannot be named here.
    private protocol PrivateDictionary: SendableMetatype {
        static func hasKey(named name: String) -> Bool
        static func value(for key: Int, at address: UnsafeMutableRawPointer) -> Any?
        static func set(_ value: Any, forKeyNamed name: String, at address: UnsafeMutableRawPointer)
    }

    extension Dictionary: PrivateDictionary {
        fileprivate static func hasKey(named name: String) -> Bool {
            key(named: name) != nil
        }

        fileprivate static func value(for key: Int, at address: UnsafeMutableRawPointer) -> Any? {
            (key as? Key).flatMap { address.assumingMemoryBound(to: Self.self).pointee[$0] }
        }

        fileprivate static func set(_ value: Any, forKeyNamed name: String, at address: UnsafeMutableRawPointer) {
            if let key = key(named: name) { address.assumingMemoryBound(to: Self.self).pointee[key] = value as? Value }
        }

        private static func key(named name: String) -> Key? {
            func make<Named: RawRepresentable>(_: Named.Type) -> Key? {
                (name as? Named.RawValue).flatMap(Named.init(rawValue:)) as? Key
            }
            return (Key.self as? any RawRepresentable.Type).flatMap { make($0) }
        }
    }

    /// The runtime's record of one field.
    private struct FieldDescription {
        var name: UnsafePointer<CChar>?
        var free: (@convention(c) (UnsafePointer<CChar>?) -> Void)?
        var isStrong: Bool = false
        var isVariable: Bool = false
    }

    // These are the entry points of the standard library's own reflection. `Mirror` gives no offsets, so it cannot
    // write.

    @_silgen_name("swift_reflectionMirror_recursiveCount")
    private func fieldCount(_: Any.Type) -> Int

    @_silgen_name("swift_reflectionMirror_recursiveChildMetadata")
    private func fieldType(_: Any.Type, _ index: Int, _: UnsafeMutablePointer<FieldDescription>) -> Any.Type

    @_silgen_name("swift_reflectionMirror_recursiveChildOffset")
    private func fieldOffset(_: Any.Type, _ index: Int) -> Int
#endif
