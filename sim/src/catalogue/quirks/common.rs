//! Other legal shapes of an install and of the device list.

crate::catalogue::declare_quirks! {
    "install" {
        SHORT_VERSION_FILE = "install-short-version-file": "applications/VERSION holds the release without a build number.",
        NO_VERSION_FILE = "install-no-version-file": "The samples package, which brings applications/VERSION, is not installed.",
        NO_CAPS = "install-no-doca-caps": "The package of doca_caps is not installed.",
        ONE_LINE_CAPS = "install-one-line-doca-caps": "doca_caps --version prints one line, not two.",
    }
    "reader" {
        LIST_REVERSED = "device-list-reversed": "Devices are listed from the highest address down.",
        LISTED_TWICE = "device-listed-twice": "Each address is in the device list twice.",
        LISTS_VIRTUAL_FUNCTION = "device-lists-virtual-function": "The list has a virtual function, which supports no domain.",
        EMPTY_IS_NOT_FOUND = "device-none-is-not-found": "With no card, listing gives NOT_FOUND instead of an empty list.",
        NO_FWCTL_IS_OS_ERROR = "device-no-fwctl-is-os-error": "Without fwctl, queries give OPERATING_SYSTEM instead of NOT_FOUND.",
        NO_REPRESENTORS = "device-no-representors": "A BlueField shows no representors, as on its host side.",
        BACKGROUND_TRAFFIC = "device-background-traffic": "Every cabled port carries about 50 small packets a second that nobody asked for.",
    }
}
