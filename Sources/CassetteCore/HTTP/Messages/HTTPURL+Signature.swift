extension HTTPURL {
    /// The signature of a presigned URL.
    package var signatureParameter: Bytes? {
        guard let query, query.find("ig") != nil else { return nil }
        let item = query.formItems.last { $0.name.lowercased() == "sig" || $0.name.lowercased().hasSuffix("signature") }
        return item?.encodedValue.percentDecoded(plusIsSpace: true)
    }
}
