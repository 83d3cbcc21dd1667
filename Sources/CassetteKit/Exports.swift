// A test needs one import, so the adapters pass these on.

@_exported import Foundation

#if canImport(FoundationNetworking)
    @_exported import FoundationNetworking
#endif
