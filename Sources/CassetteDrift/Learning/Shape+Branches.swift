import CassetteCore

extension Shape {
    /// The shape of a type that has these ways of being read. What all of them need is stated once, outside them.
    init(branches all: [Shape]) {
        var branches: [Shape] = []
        for branch in all where !branches.contains(branch) { branches.append(branch) }
        guard branches.count > 1 else {
            self = branches.first ?? .untested
            return
        }
        self.init(.branches, branches)
        guard branches.allSatisfy({ $0.kinds == [.object] && $0.otherwise == .fails && $0.child(.anyKey) == nil })
        else { return }
        let common = branches[0].children.filter { child in branches.allSatisfy { $0.children.contains(child) } }
        kinds = [.object]
        children = common
        for index in parts.indices { parts[index].children.removeAll(where: common.contains) }
    }

    /// Whether no value is known to lead here, as for the `default` of a switch over a tag.
    var needsUnknownValue: Bool {
        values == [] && !mayBeAbsent || children.contains(where: \.shape.needsUnknownValue)
    }
}
