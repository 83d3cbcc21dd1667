/// One content coding, undone a buffer at a time.
package protocol Decompressor: AnyObject {
    typealias Progress = (read: Int, written: Int)

    /// Whether the input so far is a whole compressed stream.
    var isAtEnd: Bool { get }

    /// Decompresses as much as fits, and returns how many bytes it read and wrote. It returns nil if the input is
    /// corrupt.
    func step(_ input: UnsafeBufferPointer<UInt8>, into output: UnsafeMutableRawBufferPointer) -> Progress?
}
