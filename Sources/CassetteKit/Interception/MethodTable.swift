#if canImport(FoundationNetworking)
    import CassetteCore

    /// The table of a class's methods (its vtable), as Swift lays it out on a 64-bit platform with no Objective-C.
    package struct MethodTable {
        private static let superclassOffset: Int = 8
        private static let instanceSizeOffset: Int = 24
        private static let classSizeOffset: Int = 32
        private static let addressPointOffset: Int = 36
        private static let descriptorOffset: Int = 40
        /// The index of the first word after the fixed header.
        private static let firstMember: Int = 7
        /// The flag in a class's descriptor for a superclass that was built with library evolution.
        private static let resilientSuperclassFlag: UInt32 = 1 << 29

        private let metadata: UnsafeMutableRawPointer

        private init(of type: AnyClass) {
            metadata = unsafeBitCast(type, to: UnsafeMutableRawPointer.self)
        }

        /// Gives `base` the methods that its subclass `overriding` overrides. It writes nothing unless every
        /// assumption holds.
        /// - Parameters:
        ///   - unchanged: A subclass that overrides nothing. It shows which words differ in any subclass.
        ///   - count: How many methods must differ. A property has three: get, set and modify.
        package static func copyOverrides(
            of overriding: AnyClass, into base: AnyClass, unchanged: AnyClass, count: Int
        ) throws {
            let target = MethodTable(of: base)
            let source = MethodTable(of: overriding)
            let control = MethodTable(of: unchanged)
            guard MemoryLayout<UInt>.size == 8, source.isPlainSubclass(of: target), control.isPlainSubclass(of: target)
            else { throw Interception.unsupported("\(base) is not laid out as expected") }
            let indices = (firstMember..<target.wordCount).filter { index in
                control.word(index).pointee == target.word(index).pointee
                    && source.word(index).pointee != target.word(index).pointee
            }
            guard indices.count == count else {
                throw Interception.unsupported(
                    "\(base) has \(counted(indices.count, "method")) to replace, not \(count)")
            }
            guard indices.allSatisfy({ isWritable(target.word($0)) }) else {
                throw Interception.unsupported("the methods of \(base) are read-only")
            }
            for index in indices { target.word(index).pointee = source.word(index).pointee }
        }

        private var wordCount: Int {
            let size = metadata.load(fromByteOffset: Self.classSizeOffset, as: UInt32.self)
            let addressPoint = metadata.load(fromByteOffset: Self.addressPointOffset, as: UInt32.self)
            return (Int(size) - Int(addressPoint)) / 8
        }

        private var instanceSize: UInt32 { metadata.load(fromByteOffset: Self.instanceSizeOffset, as: UInt32.self) }

        private func word(_ index: Int) -> UnsafeMutablePointer<UInt> {
            metadata.assumingMemoryBound(to: UInt.self) + index
        }

        /// Whether this class's methods can run on an instance of `base`. It must add no stored property. Its calls to
        /// `super` must be direct too, since those to a resilient class read the table and would call themselves.
        private func isPlainSubclass(of base: MethodTable) -> Bool {
            guard
                metadata.load(fromByteOffset: Self.superclassOffset, as: UInt.self) == UInt(bitPattern: base.metadata),
                instanceSize == base.instanceSize, base.wordCount > Self.firstMember, wordCount >= base.wordCount
            else { return false }
            let descriptor = metadata.load(fromByteOffset: Self.descriptorOffset, as: UnsafeRawPointer.self)
            return descriptor.load(as: UInt32.self) & Self.resilientSuperclassFlag == 0
        }

        /// Has the kernel write the word's own value back. It reports read-only memory, where our write would crash.
        private static func isWritable(_ word: UnsafeMutablePointer<UInt>) -> Bool {
            var ends: [Int32] = [0, 0]
            guard pipe(&ends) == 0 else { return false }
            defer { for end in ends { close(end) } }
            return write(ends[1], word, 8) == 8 && read(ends[0], word, 8) == 8
        }
    }
#endif
