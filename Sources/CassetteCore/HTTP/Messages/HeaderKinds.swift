/// Sorts headers into those that describe the API, and volatile ones that change on every call.
package enum HeaderKinds {
    package static func isVolatileInResponse(_ name: String) -> Bool {
        ResponseHeaders.volatileNames.contains(name) || ResponseHeaders.volatileEndings.ends(name)
            || ResponseHeaders.volatileWords.occurs(in: name)
    }

    /// Whether a request header has a new value in each request.
    package static func isVolatileInRequest(_ name: String) -> Bool {
        HeaderExcuse(forName: name) == .tracing || RequestHeaders.isMadeUp(name) || RequestHeaders.times.ends(name)
    }

    /// Whether a response header only tells how the response came, through which caches and servers and how fast.
    package static func describesDelivery(_ name: String) -> Bool {
        ResponseHeaders.deliveryNames.contains(name) || ResponseHeaders.deliveryWords.occurs(in: name)
    }

    package static func isCDNCookie(_ name: String) -> Bool {
        ResponseHeaders.cdnCookiePrefixes.contains(where: name.lowercased().hasPrefix)
    }

    /// Whether the header is an `ETag` or a checksum, which changes when the body does.
    package static func followsBody(_ name: String) -> Bool {
        name.equalsIgnoringCase("ETag") || ResponseHeaders.checksums.occurs(in: name)
    }
}
