/// A value in a recorded request, and where it came from.
package struct ValueUse {
    package let mention: Mention
    package let origin: ValueOrigin
}

/// Where a value in a recorded request came from.
package enum ValueOrigin {
    /// The client had it before the API gave it.
    case constant
    /// It is a credential or a validator. It picks no object.
    case credential
    /// It identifies what an earlier write made. The sightings are all in that write's answer.
    case made([Sighting])
    /// The API showed it, as the id of something that was there already.
    case shown([Sighting])
    /// The API gave an equal value, but under an unrelated name. It may be that id, or a constant.
    case unclear([Sighting])

    var isConstant: Bool {
        if case .constant = self { return true }
        return false
    }

    package var isMade: Bool {
        if case .made = self { return true }
        return false
    }

    package var sightings: [Sighting] {
        switch self {
        case .constant, .credential: []
        case .made(let sightings), .shown(let sightings), .unclear(let sightings): sightings
        }
    }
}
