"""The only part that is not real: Bumble's virtual controllers, mended where Linux needs it, and the air between."""

import asyncio

from bumble import hci
from bumble.controller import Controller
from bumble.link import LocalLink
from bumble.transport.common import PacketParser

Code = hci.HCI_ErrorCode
Heard = hci.HCI_LE_Advertising_Report_Event


class Air(LocalLink):
    def send_acl_data(self, sender_controller, destination_address, transport, data):
        # Bumble's own names the sender by its random address, whichever address the link was made with.
        if far := sender_controller.far_end(destination_address):
            asyncio.get_running_loop().call_soon(far.controller.on_link_acl_data, far.peer_address, transport, data)


class Chip(Controller):
    """A plain Bluetooth 4 controller. With Bumble's usual features, Linux waits for events that never come."""

    le_features = hci.LeFeatureMask.LE_ENCRYPTION | hci.LeFeatureMask.PERIPHERAL_INITIATED_FEATURE_EXCHANGE

    def __init__(self, name, air, public_address=None):
        super().__init__(name, link=air, public_address=public_address)
        self.reported = set()

    async def plug_in(self, path):
        """Speaks H4 to whoever connects to the socket."""

        async def serve(reader, writer):
            self.host = Wire(writer)
            parser = PacketParser(self)
            while data := await reader.read(4096):
                parser.feed_data(data)
            self.host = None

        return await asyncio.start_unix_server(serve, path)

    def far_end(self, address):
        near, other = self.le_connections.get(address), self.link.find_le_controller(address)
        return near and other and other.le_connections.get(near.self_address)

    def lose_links(self):
        """Both ends see a supervision timeout."""
        for near in list(self.le_connections.values()):
            for end in filter(None, (self.far_end(near.peer_address), near)):
                end.controller.on_le_disconnected(end, Code.CONNECTION_TIMEOUT_ERROR)

    def on_advertising_pdu(self, pdu):
        # Bumble's own filters no duplicates, and gives the advertisement again in place of the scan response.
        address = pdu.advertiser_address
        if self.le_scan_enable and not (self.filter_duplicates and address in self.reported):
            self.reported.add(address)
            reports = {Heard.EventType.ADV_IND: pdu.data}
            if self.le_scan_type == hci.HCI_LE_Set_Scan_Parameters_Command.ACTIVE_SCANNING:
                advertiser = self.link.find_le_controller(address).le_legacy_advertiser
                reports[Heard.EventType.SCAN_RSP] = advertiser.scan_response_data
            for kind, data in reports.items():
                report = Heard.Report(
                    event_type=kind, address_type=address.address_type, address=address, data=data, rssi=-60
                )
                self.send_hci_packet(Heard([report]))
        if self.pending_le_connection and self.pending_le_connection.peer_address == address:
            self.create_le_connection(address)

    def on_hci_le_set_scan_enable_command(self, command):
        self.reported.clear()
        return super().on_hci_le_set_scan_enable_command(command)

    def on_hci_le_create_connection_cancel_command(self, _command):
        # Core specification, Vol 4, Part E, 7.8.13. Bumble's own says yes and cancels nothing.
        attempt = self.pending_le_connection
        if attempt is None:
            return hci.HCI_StatusReturnParameters(Code.COMMAND_DISALLOWED_ERROR)
        self.pending_le_connection = None
        unused = (
            "connection_handle role connection_interval peripheral_latency supervision_timeout central_clock_accuracy"
        )
        failure = hci.HCI_LE_Connection_Complete_Event(
            status=Code.UNKNOWN_CONNECTION_IDENTIFIER_ERROR,
            peer_address=attempt.peer_address,
            peer_address_type=attempt.peer_address_type,
            **dict.fromkeys(unused.split(), 0),
        )
        asyncio.get_running_loop().call_soon(self.send_hci_packet, failure)
        return hci.HCI_StatusReturnParameters(Code.SUCCESS)


class Wire:
    def __init__(self, writer):
        self.on_packet = writer.write
