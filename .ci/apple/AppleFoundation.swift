// What Apple's Foundation exports beyond the toolchain's. These are only compiled against, and never run.

@_exported import Darwin
@_exported import Foundation
@_exported import FoundationNetworking

public final class CFRunLoop {}
public func CFRunLoopGetCurrent() -> CFRunLoop! { fatalError() }
public func CFRunLoopWakeUp(_ runLoop: CFRunLoop!) { fatalError() }

public struct Selector: Sendable {}
public typealias IMP = OpaquePointer
public typealias Method = OpaquePointer
public func NSSelectorFromString(_ name: String) -> Selector { fatalError() }
public func class_getClassMethod(_ type: AnyClass?, _ name: Selector) -> Method? { fatalError() }
public func class_getInstanceMethod(_ type: AnyClass?, _ name: Selector) -> Method? { fatalError() }
public func method_getImplementation(_ method: Method) -> IMP { fatalError() }
@discardableResult
public func method_setImplementation(_ method: Method, _ implementation: IMP) -> IMP { fatalError() }
public func imp_implementationWithBlock(_ block: Any) -> IMP { fatalError() }

public final class URLSessionStreamTask: Sendable {
    public func resume() { fatalError() }
    public func cancel() { fatalError() }
    public func startSecureConnection() { fatalError() }
    public func closeWrite() { fatalError() }
    public func readData(
        ofMinLength minBytes: Int, maxLength maxBytes: Int, timeout: TimeInterval,
        completionHandler: @escaping @Sendable (Data?, Bool, (any Error)?) -> Void
    ) { fatalError() }
    public func write(
        _ data: Data, timeout: TimeInterval, completionHandler: @escaping @Sendable ((any Error)?) -> Void
    ) { fatalError() }
}

extension URLSession {
    public func streamTask(withHostName hostname: String, port: Int) -> URLSessionStreamTask { fatalError() }
}

public final class CFAllocator {}
public final class CFError {}
public typealias CFData = Data
public typealias CFArray = [SecCertificate]

public final class SecCertificate {}
public final class SecTrust {}
public let errSecSuccess: Int32 = 0
public func SecCertificateCreateWithData(_ allocator: CFAllocator?, _ data: CFData) -> SecCertificate? { fatalError() }
public func SecTrustSetAnchorCertificates(_ trust: SecTrust, _ anchors: CFArray?) -> Int32 { fatalError() }
public func SecTrustSetAnchorCertificatesOnly(_ trust: SecTrust, _ only: Bool) -> Int32 { fatalError() }
public func SecTrustEvaluateWithError(_ trust: SecTrust, _ error: UnsafeMutablePointer<CFError?>?) -> Bool {
    fatalError()
}

public let NSURLAuthenticationMethodServerTrust: String = ""
public let NSURLAuthenticationMethodClientCertificate: String = ""

extension URLProtectionSpace {
    public var serverTrust: SecTrust? { fatalError() }
}

extension URLCredential {
    public convenience init(trust: SecTrust) { fatalError() }
}
